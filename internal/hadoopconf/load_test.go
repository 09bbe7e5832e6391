package hadoopconf

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// shorthand keeps the cases readable: {key=value} is a property, and "cs." the Capacity Scheduler's prefix.
var shorthand = strings.NewReplacer(
	"cs.", settings.CapacityPrefix, "MAXMB", "yarn.scheduler.maximum-allocation-mb", "MINMB", "yarn.scheduler.minimum-allocation-mb",
	"FAIRCLASS", settings.FairSchedulerClass, "CLASS", "yarn.resourcemanager.scheduler.class", "FAIR.", settings.AllocationPrefix,
	"[[", "<property><name>", "==", "</name><value>", "!]]", "</value><final>true</final></property>", "]]", "</value></property>",
	"<c>", "<configuration>", "</c>", "</configuration>",
)

// writeFiles unpacks an archive into a new working directory, and returns the first file's name.
func writeFiles(t testing.TB, archive string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	files := txtar.Parse([]byte(shorthand.Replace(archive)))
	if err := txtar.Write(files, "."); err != nil {
		t.Fatal(err)
	}
	return files.Files[0].Name
}

// transcript loads paths and returns all that a caller could see of the outcome.
func transcript(t *testing.T, paths ...string) string {
	t.Helper()
	values := settings.New(settings.DefaultVersion)
	report, err := Load(nil, paths, values)
	if err != nil {
		if !input.IsError(err) {
			t.Errorf("not an input error: %v", err)
		}
		return filepath.ToSlash("error: " + err.Error())
	}
	var lines []string
	for _, entry := range values.Entries() {
		lines = append(lines, fmt.Sprintf("%s=%s @%s", entry.Key, entry.Value, entry.Place))
	}
	for _, warning := range append(report.Misspelt, report.Warnings...) {
		lines = append(lines, "warning: "+warning.String())
	}
	for _, key := range report.Unknown {
		lines = append(lines, "unknown: "+key.Name)
	}
	return filepath.ToSlash(strings.Join(lines, "\n"))
}

func TestLoad(t *testing.T) {
	for _, c := range []struct{ name, paths, files, want string }{
		{"mapred-site.xml does not configure the ResourceManager", ".", `
-- mapred-site.xml --
<c>[[MINMB==256]][[mapreduce.map.memory.mb==2048]]</c>`, `
mapreduce.map.memory.mb=2048 @mapred-site.xml:1`},

		{"a directory is layered in Hadoop's order", ".", `
-- capacity-scheduler.xml --
<c>[[cs.node-locality-delay==3]]
[[MINMB==256]]</c>
-- yarn-site.xml --
<c>[[cs.node-locality-delay==2]][[MINMB==512!]]</c>
-- core-site.xml --
<c>[[cs.node-locality-delay==1]][[MAXMB==4096]]</c>
-- mapred-site.xml --
not even XML`, `
cs.node-locality-delay=3 @capacity-scheduler.xml:1
MAXMB=4096 @core-site.xml:1
MINMB=512 @yarn-site.xml:1
warning: mapred-site.xml: cannot be read, so MapReduce's defaults apply; pass it by name to see why
warning: capacity-scheduler.xml:2: MINMB has no effect here: it is final at yarn-site.xml:1`},

		{"the last key wins, unless it is empty", "", `
-- a.xml --
<c>[[MAXMB==1]]
<property name="MAXMB" value="2"/>
[[MAXMB==]]</c>`, `
MAXMB=2 @a.xml:2
warning: a.xml:1: MAXMB has no effect here: line 2 sets it again`},

		{"variables expand after layering, and from defaults", "a.xml b.txt", `
-- a.xml --
<c>[[MAXMB==${node.${size}}]][[size==1]][[node.1==${node.mb}]][[node.mb==1]][[yarn.nodemanager.resource.memory-mb==${MINMB}0]]</c>
-- b.txt --
node.mb = 9216`, `
yarn.nodemanager.resource.memory-mb=10240 @a.xml:1
MAXMB=9216 @a.xml:1`},
		{"an undefined variable stays", "", "-- a.txt --\nMAXMB=${nowhere}", `
error: a.txt:1: MAXMB is "${nowhere}": must be a whole number of MB without a unit, such as 8192`},
		{"variables in a cycle", "", "-- a.txt --\nMAXMB=${a}\na=${b}\nb=${a}", `
error: a.txt:1: MAXMB needs 20 or more substitutions, which Hadoop refuses; look for variables that refer to each other`},
		{"the environment is not consulted", "", "-- a.txt --\nMAXMB=${env.PATH:-1}", `
error: a.txt:1: MAXMB depends on the ResourceManager's environment, which is not known here; give its value with --set`},

		{"includes are inline, and a fallback is only for a missing file", "", `
-- conf/a.xml --
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">[[MAXMB==1]]
<xi:include href="more/b.xml"><xi:fallback>[[MINMB==7]]</xi:fallback></xi:include>
<xi:include href="gone.xml"><xi:fallback>[[cs.node-locality-delay==5]]</xi:fallback></xi:include></c>
-- conf/more/b.xml --
<c><include href="c.xml"/></c>
-- conf/more/c.xml --
[[MAXMB==2]]`, `
cs.node-locality-delay=5 @conf/a.xml:3
MAXMB=2 @conf/more/c.xml:1
warning: conf/a.xml:3: the included file conf/gone.xml does not exist, so its fallback is used`},
		{"a missing include", "", "-- a.xml --\n<c><include href='b.xml'/></c>", `
error: a.xml:1: the included file b.xml does not exist and there is no fallback; copy it there`},
		{"an include cycle", "", "-- a.xml --\n<c><include href='b.xml'/></c>\n-- b.xml --\n<c>\n<include href='./a.xml'/></c>", `
error: a.xml:1: include cycle: b.xml includes itself, directly or through this file`},
		{"entities", "", "-- a.xml --\n<!DOCTYPE c [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><c>[[MAXMB==&b;]]</c>", `
error: a.xml:1: XML entities are not expanded; write their text in place, or use xi:include for a file`},

		{"misspelt and unknown keys", "", "-- a.txt --\ncs.root.a.capcity=5\ncs.vendor-feature.turbo=on\nfs.defaultFS=x", `
warning: a.txt:1: cs.root.a.capcity is no setting, and so is ignored; did you mean cs.root.a.capacity?
unknown: cs.vendor-feature.turbo`},
		{"text keeps the spaces of an ACL", "", "-- a.txt --\n# note\r\ncs.root.acl_submit_applications= ops\r\ncs.root.acl_administer_queue = amy\r", `
cs.root.acl_administer_queue=amy @a.txt:3
cs.root.acl_submit_applications= ops @a.txt:2`},

		{"EMR is layered as its files are", "", `
-- a.json --
{"Cluster": {"Configurations": [
 {"Classification": "capacity-scheduler", "Properties": {"cs.node-locality-delay": 2}},
 {"Classification": "hive-site", "Properties": {"MAXMB": "1"}},
 {"Classification": "yarn-site", "Properties": {"cs.node-locality-delay": "1",
  "MINMB": "32"}} ] }}`, `
cs.node-locality-delay=2 @a.json:2
MINMB=32 @a.json:5
warning: a.json:4: cs.node-locality-delay has no effect here: line 2 sets it again
warning: a.json: classifications only override what EMR generates, such as node sizes; for the rest, pass the primary node's /etc/hadoop/conf`},
		{"Spark's file is laid over earlier files and under later ones", "a.txt spark-defaults.conf b.txt", `
-- a.txt --
spark.executor.cores=1
benchrun.spark.exit=1s
-- spark-defaults.conf --
spark.executor.cores 2
spark.executor.instances 2
MINMB=1
-- b.txt --
spark.executor.instances=3
MAXMB=2048`, `
benchrun.spark.exit=1s @a.txt:2
spark.executor.cores=2 @spark-defaults.conf:1
spark.executor.instances=3 @b.txt:1
MAXMB=2048 @b.txt:2`},
		{"Spark's file may be empty", ".", "-- yarn-site.xml --\n<c>[[MINMB==32]]</c>\n-- spark-defaults.conf --\n", "MINMB=32 @yarn-site.xml:1"},
		{"scheduler-conf with one property", "", "-- a.json --\n" + `{"property":` + "\n" + `{"name": "MINMB", "value": "32"}}`, "MINMB=32 @a.json:2"},
		{"a dump leaves out Hadoop's own defaults", "", `
-- conf.json --
{"properties": [{"key": "MINMB", "value": "1024", "resource": "yarn-default.xml"},
{"key": "yarn.scheduler.something.else.entirely", "value": "1", "resource": "yarn-default.xml"},
{"key": "MAXMB", "value": "8192", "resource": "yarn-site.xml"}]}`, "MAXMB=8192 @conf.json:3"},

		{"the allocation file is followed by name only", "conf", `
-- conf/yarn-site.xml --
<c>[[CLASS==FAIRCLASS]][[yarn.scheduler.fair.allocation.file==hdfs://127.0.0.1:1/../queues.xml]]</c>
-- conf/queues.xml --
<allocations><pool name="a"/></allocations>
-- conf/capacity-scheduler.xml --
stale`, `
FAIR.root.queues=a @conf/queues.xml:1
CLASS=FAIRCLASS @conf/yarn-site.xml:1`},
		{"a missing allocation file", ".", "-- yarn-site.xml --\n<c>[[CLASS==FAIRCLASS]]</c>", `
error: fair-scheduler.xml: the Fair Scheduler's allocation file is not here; copy it from the ResourceManager, or pass it as well`},
		{"an allocation file under the Capacity Scheduler", ".", "-- yarn-site.xml --\n<c></c>\n-- fair-scheduler.xml --\nstale", `
warning: fair-scheduler.xml: not read, because CLASS does not name the Fair Scheduler`},
	} {
		t.Run(c.name, func(t *testing.T) {
			paths := []string{writeFiles(t, c.files)}
			if c.paths != "" {
				paths = strings.Fields(c.paths)
			}
			if diff := cmp.Diff(shorthand.Replace(strings.TrimSpace(c.want)), transcript(t, paths...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	const pools, queues = `<allocations><pool name="a"><minShare>2</minShare></pool></allocations>`, `<allocations><queue name="a"/></allocations>`
	for files, want := range map[string]string{
		"-- fair-scheduler.xml --\n" + pools:                                    "this is a Spark pools file",
		"-- fairscheduler.xml --\n" + queues:                                    "this is a YARN allocation file",
		"-- a.xml --\n<allocations><pool name='a'/></allocations>":              "could be YARN's queues or Spark's pools",
		"-- a.xml --\n<c><include href='http://127.0.0.1:1/b.xml'/></c>":        "remote includes are refused",
		"-- a.xml --\n<c><include href='file://127.0.0.1/b.xml'/></c>":          "remote includes are refused",
		"-- a.xml --\n<c><include href='jar:file:/a.jar!/b.xml'/></c>":          "remote includes are refused",
		"-- a.xml --\n<c><include href='.'/></c>":                               "not an ordinary file",
		"-- a.xml --\n<html><p>Authentication required</html>":                  "login page",
		"-- a.json --\n{\"scheduler\": {\"schedulerInfo\": {}}}":                "--snapshot",
		"-- a.json --\n[\n{\"Classification\": \"yarn-site\",}]":                "a.json:2: malformed JSON",
		"-- a.json --\n[{\"Classification\": \"yarn-site\", \"Propertis\": 1}]": `needs "Properties"`,
		"-- a.txt --\nMAXMB=1\nMINMB 1":                                         "a.txt:2: expected key=value",
		"-- a.txt --\n":                                                         "the file is empty",
	} {
		if got := transcript(t, writeFiles(t, files)); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, want) {
			t.Errorf("%s\ngave %s\nwant an error with %q", files, got, want)
		}
	}
}

func TestIncludesThatDoubleAreRefused(t *testing.T) {
	var archive strings.Builder
	for i := range 40 {
		fmt.Fprintf(&archive, "-- %d.xml --\n<c><include href='%d.xml'/><include href='%[2]d.xml'/></c>\n", i, i+1)
	}
	if got := transcript(t, writeFiles(t, archive.String()+"-- 40.xml --\n<c></c>")); !strings.Contains(got, "limit of 1000 includes") {
		t.Error(got)
	}
}

func TestSecretsNeverComeOut(t *testing.T) {
	for _, files := range []string{
		"-- a.xml --\n<c>[[ssl.password==hunter2]][[MAXMB==2048]]</c>",
		"-- a.xml --\n<c>[[ssl.password==hunter2]][[MAXMB==${ssl.password}]]</c>",
		"-- a.xml --\n<c>[[db==hunter2]][[alias==${db}]][[cs.root.queues==${alias}]]</c>",
		"-- a.xml --\n<c>[[db.pin==20481]][[MAXMB==${db.pin}]]</c>",
		"-- a.xml --\n<c>[[yarn.scheduler.configuration.zk-store.auth==hunter2]][[yarn.scheduler.vendor.password==hunter2]]</c>",
		"-- a.xml --\n<c>[[ssl.password==a!]][[ssl.password==hunter2]]</c>",
		"-- a.xml --\n<c>[[ssl.password==a&hunter2;]]</c>",
		"-- a.xml --\n<c><include href='https://me:hunter2@127.0.0.1:1/a.xml'/></c>",
		"-- a.xml --\n<c>[[yarn.scheduler.fair.allocation.file==s3a://me:hunter2@bucket/fair.xml]]</c>",
		"-- a.txt --\nssl.password hunter2",
		"-- a.json --\n{\"property\": [{\"name\": \"ssl.password\", \"value\": hunter2}]}",
		"-- spark-defaults.conf --\nspark.ssl.keyPassword hunter2\nspark.executor.cores 2",
		"-- spark-defaults.conf --\nspark.ssl.keyPassword hunter2\nspark.yarn.queue ${spark.ssl.keyPassword}",
		"-- spark-defaults.conf --\nspark.scheduler.allocation.file s3a://me:hunter2@bucket",
		"-- spark-defaults.conf --\nspark.scheduler.allocation.file s3a://me:hunter2@bucket/a.xml\nspark.yarn.queue ${spark.scheduler.allocation.file}",
	} {
		if got := transcript(t, writeFiles(t, files)); strings.Contains(got, "hunter2") || strings.Contains(got, "20481") {
			t.Errorf("%s\ngave %s", files, got)
		}
	}
}

func TestWhatIsAlreadySetWins(t *testing.T) {
	for _, c := range []struct{ files, given, read string }{
		{"-- a.txt --\nMINMB=[% UNFILLED %]\nMAXMB=${MINMB}0", "MINMB=64", "MAXMB=640"},
		{"-- spark-defaults.conf --\nspark.executor.memory 1.5g\nspark.executor.cores 2", "spark.executor.memory=1536m", "spark.executor.cores=2"},
		{"-- fair-scheduler.xml --\n<allocations><queue name='a'><weight>x</weight><maxRunningApps>3</maxRunningApps></queue></allocations>",
			"FAIR.root.queues=a,b FAIR.root.a.weight=1 FAIR.root.b.weight=2", "FAIR.root.a.maxRunningApps=3 CLASS=FAIRCLASS"},
	} {
		values, want := settings.New(settings.DefaultVersion), map[string]string{}
		for pair := range strings.FieldsSeq(shorthand.Replace(c.given + " " + c.read)) {
			key, value, _ := strings.Cut(pair, "=")
			want[key] = value
		}
		for pair := range strings.FieldsSeq(shorthand.Replace(c.given)) {
			key, value, _ := strings.Cut(pair, "=")
			if err := values.Set(key, value, input.Place{File: "--set"}); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Load(nil, []string{writeFiles(t, c.files)}, values); err != nil {
			t.Error(err)
		} else if diff := cmp.Diff(want, values.Map()); diff != "" {
			t.Error(diff)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		"<c>[[MAXMB==${a}!]][[a==1]]<include href='absent'><fallback/></include></c>",
		"cs.root.queues = a,b\n# c", `[{"Classification":"yarn-site","Properties":{"MAXMB":1}}]`,
		`{"property":[{"name":"MINMB","value":"1"}]}`, "<allocations><queue name='a'/></allocations>", "spark.executor.cores 2",
	} {
		f.Add([]byte(shorthand.Replace(seed)))
	}
	path := filepath.Join(f.TempDir(), "conf")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		transcript(t, path)
	})
}
