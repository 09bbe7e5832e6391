package sparkconf

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/testfiles"
	"allocbench/internal/xmltree"
)

type reader func(path string, data []byte, into *settings.Values) error

func readPoolsFile(path string, data []byte, into *settings.Values) error {
	root, err := xmltree.Parse(path, data)
	if err != nil {
		return err
	}
	return ReadPools(root, into)
}

func read(t *testing.T, r reader, text string) *settings.Values {
	t.Helper()
	v := settings.New(settings.Version{})
	if err := r("file", []byte(text), v); err != nil {
		t.Fatal(err)
	}
	return v
}

const defaults = `# C:\users is only a comment
! so is this
spark.executor.instances 2
  spark.executor.instances = 7
spark.executor.memory: ${spark.my.heap}
spark.my.heap=4G
spark.executor.cores \
    3
spark.master yarn-cluster
spark.ssl.keyPassword secret
spark.extraListeners
spark.pool.a.weight 9
benchrun.spark.exit 9s
spark.dynamicAllocation.executorIdleTimeout 90
spark.dynamicAllocation.schedulerBacklogTimeout 2500ms
spark.scheduler.maxRegisteredResourcesWaitingTime	90  `

func TestDefaults(t *testing.T) {
	for _, text := range []string{defaults, strings.ReplaceAll(defaults, "\n", "\r\n"), strings.ReplaceAll(defaults, "\n", "\r")} {
		v := read(t, ReadDefaults, text)
		want := map[string]string{
			"spark.executor.instances": "7", "spark.executor.memory": "4G", "spark.executor.cores": "3", "spark.submit.deployMode": "cluster",
			"spark.dynamicAllocation.executorIdleTimeout": "90", "spark.dynamicAllocation.schedulerBacklogTimeout": "2500ms",
			"spark.scheduler.maxRegisteredResourcesWaitingTime": "90",
		}
		if diff := cmp.Diff(want, v.Map()); diff != "" {
			t.Error(diff)
		}
		got := []time.Duration{settings.SparkIdleTimeout.Get(v), settings.SparkBacklogTimeout.Get(v), settings.SparkGateTimeout.Get(v)}
		if diff := cmp.Diff([]time.Duration{90 * time.Second, 2 * time.Second, 90 * time.Millisecond}, got); diff != "" {
			t.Error(diff)
		}
		if line := settings.SparkExecutors.Place(v).Line; line != 4 {
			t.Errorf("the last spark.executor.instances is on line 4, not %d", line)
		}
	}
}

func TestDefaultsThatSparkRefuses(t *testing.T) {
	for _, line := range []string{
		"spark.executor.memory 1.5g", "spark.executor.memory 2 g", "spark.executor.memory 2GiB", "spark.executor.memory 2g # note",
		`spark.executor.memory "2g"`, "spark.executor.memory 99999999999999999p", "spark.executor.memory ${spark.executor.memory}",
		"spark.yarn.scheduler.heartbeat.interval-ms 30sec", "spark.dynamicAllocation.enabled yes", `spark.secret C:\users\secret`,
	} {
		err := ReadDefaults("file", []byte("# first\n"+line+"\n"), settings.New(settings.Version{}))
		if !input.IsError(err) || !strings.HasPrefix(err.Error(), "file:2: ") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

const pools = `<anything>
  <pool name="a"><weight>9</weight><minShare>x</minShare></pool>
  <queue name="q"><weight>3</weight>
    <pool name="b.c"><schedulingMode> fair </schedulingMode><weight>2.5</weight><minShare>0x10</minShare></pool>
  </queue>
  <pool name="a"><minShare> 4 </minShare><Weight>5</Weight></pool>
  <pool><weight>5</weight></pool>
</anything>`

func TestPools(t *testing.T) {
	want := map[string]string{
		"spark.pool.a.schedulingMode": "FIFO", "spark.pool.a.weight": "1", "spark.pool.a.minShare": "4",
		"spark.pool.b.c.schedulingMode": "FAIR", "spark.pool.b.c.weight": "1", "spark.pool.b.c.minShare": "0",
		"spark.pool.b.c.unreadable": "weight,minShare",
	}
	if diff := cmp.Diff(want, read(t, readPoolsFile, pools).Map()); diff != "" {
		t.Error(diff)
	}
}

func TestRealFiles(t *testing.T) {
	load := func(r reader, name string) *settings.Values {
		data, err := input.ReadFile(testfiles.Path(t, "real-files/"+name), maxDefaultsSize)
		if err != nil {
			t.Fatal(err)
		}
		return read(t, r, string(data))
	}
	for name, want := range map[string]map[string]string{
		"equals-with-spaces.conf":   {},
		"hdp-style.conf":            {"spark.yarn.queue": "default"},
		"whitespace-commented.conf": {"spark.dynamicAllocation.minExecutors": "1"},
	} {
		if diff := cmp.Diff(want, load(ReadDefaults, "spark-defaults/"+name).Map()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	v := load(readPoolsFile, "spark-fairscheduler/invalid-values.xml")
	if defined, unreadable := len(settings.SparkPoolMode.Scopes(v)), len(settings.SparkPoolUnreadable.Scopes(v)); defined != 12 || unreadable != 10 {
		t.Errorf("%d pools, %d with a value that cannot be read; want 12 and 10", defined, unreadable)
	}
}

func FuzzReaders(f *testing.F) {
	f.Add([]byte(defaults))
	f.Add([]byte(pools))
	f.Add([]byte("=\n\\"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, r := range []reader{ReadDefaults, readPoolsFile} {
			v := settings.New(settings.Version{})
			if err := r("file", data, v); err != nil && !input.IsError(err) {
				t.Fatalf("not reported as bad input: %v", err)
			}
			for key := range v.Map() {
				if !strings.HasPrefix(key, "spark.") {
					t.Fatalf("kept %s", key)
				}
			}
		}
	})
}
