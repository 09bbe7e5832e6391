package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func configure(t *testing.T, pairs ...string) (*Config, error) {
	v := settings.New(settings.DefaultVersion)
	for i := 0; i < len(pairs); i += 2 {
		must(t, v.Set(pairs[i], pairs[i+1], input.Place{}))
	}
	return NewConfig(v, cluster.Extras{"yarn.io/gpu"}, map[string][]string{"bob": {"etl", "ops"}, "eve": nil})
}

func TestOnlySchedulingKeysAreSent(t *testing.T) {
	const cs = settings.CapacityPrefix
	config, err := configure(t,
		cs+"root.acl_submit_applications", "a<b>&c", cs+"lazy-preemption-enabled", "true",
		cs+"mapping-rule-json-file", "/private/rules.json", settings.FairAllocationFile.Name(), "/private/fair.xml",
		"yarn.scheduler.include-port-in-node-name", "true", "spark.executor.memory", "7g", "benchrun.cost.visit", "1us")
	must(t, err)
	var all string
	for _, content := range config.files((&Process{dir: t.TempDir()}).isolation()) {
		all += strings.Join(strings.Fields(string(content)), "")
	}
	all = strings.NewReplacer("</name><value>", "=", "</value>", ";").Replace(all)
	for _, want := range []string{
		"acl_submit_applications=a&lt;b&gt;&amp;c;", "lazy-preemption-enabled=true;", "root.queues=default;", "root.default.capacity=100;",
		"schedule-asynchronously.enable=false;", "yarn.resource-types=yarn.io/gpu;", "overrides=bob=etl,ops;", "webapp.address=127.0.0.1:0;",
	} {
		if !strings.Contains(all, want) {
			t.Errorf("%s is missing", want)
		}
	}
	for _, unwanted := range []string{"/private", "spark.", "benchrun.cost", "include-port-in-node-name=true"} {
		if strings.Contains(all, unwanted) {
			t.Errorf("%s was sent", unwanted)
		}
	}
}

func TestWhatHadoopCannotDoIsBadInput(t *testing.T) {
	for key, value := range map[string]string{settings.AsyncBatch.Name(): "8", settings.AsyncInterval.Name(): "200us", settings.FairPriorities.Name(): "order"} {
		if _, err := configure(t, key, value); !input.IsError(err) {
			t.Errorf("%s=%s gave %v", key, value, err)
		}
	}
	_, err := configure(t, settings.AsyncBatch.Name(), "1", settings.AsyncInterval.Name(), "2ms", settings.AsyncBackoff.Name(), "0")
	must(t, err)
	_, err = groupMapping(map[string][]string{"bob": {"etl;eve=admin"}})
	wantError(t, err, "cannot be given to Hadoop")
}

func TestStartupKey(t *testing.T) {
	base, err := configure(t)
	must(t, err)
	for pair, restarts := range map[[2]string]bool{
		{settings.OffSwitchPerHeartbeat.Name(), "4"}: false, {settings.MaximumAllocationMB.Name(), "4096"}: false,
		{settings.AsyncEnable.Name(), "false"}: false, {settings.AsyncEnable.Name(), "true"}: true,
		{settings.MinimumAllocationMB.Name(), "512"}: true, {settings.SchedulerClass.Name(), settings.FairSchedulerClass}: true,
	} {
		config, err := configure(t, pair[:]...)
		must(t, err)
		if got := config.StartupKey() != base.StartupKey(); got != restarts {
			t.Errorf("%v: restart is %v", pair, got)
		}
	}
}

func version(t *testing.T, text string) settings.Version {
	v, err := settings.ParseVersion(text)
	must(t, err)
	return v
}

func TestHomeGivesJarsOnly(t *testing.T) {
	home := t.TempDir()
	_, err := homeJars(home, settings.DefaultVersion)
	wantError(t, err, "unset HADOOP_HOME")
	must(t, writeFiles(home, map[string][]byte{
		"etc/hadoop/yarn-site.xml": nil, "share/hadoop/common/lib/guava.jar": nil, "share/hadoop/common/core-site.xml": nil,
		"share/hadoop/yarn/" + serverArtifact + "-3.4.2.jar": nil, "share/hadoop/yarn/hadoop-yarn-server-tests-3.4.2.jar": nil,
	}))
	jars, err := homeJars(home, version(t, "3.4"))
	must(t, err)
	if len(jars) != 2 || filepath.Base(jars[0]) != "guava.jar" || filepath.Base(jars[1]) != serverArtifact+"-3.4.2.jar" {
		t.Errorf("got %v", jars)
	}
	for _, other := range []string{"3.5", "3.4.1"} {
		_, err = homeJars(home, version(t, other))
		wantError(t, err, "holds Hadoop 3.4.2, but this run is for "+other)
	}
}

func TestSaysWhatToInstall(t *testing.T) {
	hideJavas(t)
	_, err := Find(t.Context(), settings.DefaultVersion, nil)
	wantError(t, err, "install Java 17")
	_, err = mavenJars(t.Context(), "3.4.1", "java", nil)
	wantError(t, err, "install Maven")
	_, err = Find(t.Context(), version(t, "2.7"), nil)
	wantError(t, err, "runs Hadoop 2.10 and 3.1 to 3.5, not 2.7")
}

func TestCacheNoticesAMissingJar(t *testing.T) {
	dir := t.TempDir()
	jar, list := filepath.Join(dir, "a.jar"), filepath.Join(dir, "list")
	must(t, writeFiles(dir, map[string][]byte{"a.jar": nil, "list": []byte(jar + "\n")}))
	if jars, err := readClasspath(list); fmt.Sprint(jars, err) != fmt.Sprint([]string{jar}, nil) {
		t.Errorf("got %v, %v", jars, err)
	}
	must(t, os.Remove(jar))
	_, err := readClasspath(list)
	wantError(t, err, "a.jar")
}

const sampleLog = `2027-01-02 08:00:00,000 ERROR YarnUncaughtExceptionHandler: Thread Thread[Async,5,main] threw an Exception.
java.lang.NullPointerException
	at a.B.c(B.java:1)
2027-01-02 08:00:01,000 ERROR ResourceManager: Error starting ResourceManager
org.apache.hadoop.ServiceStateException: outer
	at a.B.c(B.java:1)
Caused by: java.io.IOException: middle
	... 3 more
Caused by: java.lang.IllegalArgumentException: Illegal capacity sum
	at a.B.c(B.java:1)
2027-01-02 08:00:02,000 INFO ResourceManager: SHUTDOWN_MSG
`

func TestLogNamesTheRootCause(t *testing.T) {
	if got := LastError([]byte(sampleLog)); got != "ResourceManager: Error starting ResourceManager: java.lang.IllegalArgumentException: Illegal capacity sum" {
		t.Errorf("errorEntry: %s", got)
	}
	if got := Crash([]byte(sampleLog)); !strings.HasSuffix(got, "threw an Exception.: java.lang.NullPointerException") {
		t.Errorf("crash: %s", got)
	}
	if _, rest, _ := strings.Cut(sampleLog, "\n"); Crash([]byte(rest)) != "" {
		t.Error("an ordinary error was taken for a crash")
	}
}

func hideJavas(t *testing.T) {
	for _, name := range strings.Fields("PATH HOME XDG_CACHE_HOME LocalAppData JAVA_HOME CONDA_PREFIX MAMBA_ROOT_PREFIX SDKMAN_DIR") {
		t.Setenv(name, t.TempDir())
	}
	installed := systemJavas
	t.Cleanup(func() { systemJavas = installed })
	systemJavas = nil
}
