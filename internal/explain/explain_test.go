package explain_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allocbench/allocator/cluster"
	"allocbench/internal/explain"
	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/results"
)

// explained loads the default, a built-in or a file in testdata, applies flag=value changes, and explains it. It
// returns the printed text with its lines joined.
func explained(t *testing.T, name string, request explain.Request, changes ...string) (*results.Run, string) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s := scenario.Default()
	if name != "" {
		if !slices.Contains(scenario.Builtins(), name) {
			name = filepath.Join("testdata", name+".yaml")
		}
		var err error
		s, err = scenario.Load(name)
		must(err)
	}
	for _, change := range append([]string{"trials=10"}, changes...) {
		key, value, _ := strings.Cut(change, "=")
		must(s.Set(key, value))
	}
	explainer, err := explain.New(s, request)
	must(err)
	run, err := explainer.Run(t.Context(), runner.Options{})
	must(err)
	var text strings.Builder
	must(run.Write(&text, results.Table))
	return run, strings.Join(strings.Fields(text.String()), " ")
}

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("missing %q in:\n%s", phrase, text)
		}
	}
}

const (
	cs       = "yarn.scheduler.capacity."
	dominant = cs + "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
)

func TestRequestsThatAreNotMet(t *testing.T) {
	for _, c := range []struct {
		scenario string
		changes  []string
		granted  int
		cause    cluster.Cause
		says     []string
	}{
		{"poor-packing", nil, 20, cluster.NodeFit, []string{
			"173,184 MB is free in all", "16,384 MB of heap + 2,048 MB of overhead", "holds 2 containers of 18,432 MB, with 17,408 MB left over",
			"spark.executor.memory 16042m (now 16384m): 20 containers become 29",
		}},
		{"poor-packing", []string{"spark.executor.memoryOverhead=1706m"}, 29, "", nil},
		{"poor-packing", []string{"spark.executor.memoryOverhead=1706m", "yarn.scheduler.minimum-allocation-mb=32"}, 20, cluster.NodeFit, []string{"18,112 MB"}},

		{"one-vcore", nil, 5, cluster.ClusterFull, []string{"holds 5 containers of 21,856 MB", "asks for 5 vcores and is recorded with 1"}},
		{"one-vcore", []string{dominant}, 3, cluster.ClusterFull, []string{"A node of 16 vcores holds 3 containers of 5"}},

		// With the master, these are 26, 51, 100 and 100 containers.
		{"quarter-queue", nil, 25, cluster.UserLimit, []string{
			"holds 26,624 MB, which is over the limit of 25,600 MB", "user-limit-factor 4 (now 1): 25 containers become 99",
			"quarter-queue.yaml:9: <property> <name>" + cs + "root.a.user-limit-factor</name> <value>4</value>",
		}},
		{"quarter-queue", []string{cs + "root.a.user-limit-factor=2"}, 50, cluster.UserLimit, nil},
		{"quarter-queue", []string{cs + "root.a.user-limit-factor=4"}, 99, "", nil},
		{"quarter-queue", []string{cs + "root.a.user-limit-factor=-1"}, 99, "", nil},
		{"quarter-queue", []string{cs + "root.a.user-limit-factor=1e30"}, 99, "", nil},
		{"quarter-queue", []string{cs + "root.a.user-limit-factor=1e30", dominant}, 99, "", nil},
		// Lifting one limit uncovers the next.
		{"quarter-queue", []string{cs + "root.a.maximum-capacity=25"}, 24, cluster.QueueMax, []string{
			"maximum-capacity 100 (now 25) and user-limit-factor 4 (now 1): 24 containers become 99",
		}},

		{"overhead-refused", nil, 0, cluster.MaxAllocation, []string{
			"1,024 MB of heap + 384 MB of overhead = 1,408 MB", "maximum-allocation-mb 1536 (now 1024): 0 containers become 1",
			"spark.executor.memory 640m (now 1024m): 0 containers become 1",
		}},
		{"overhead-refused", []string{"spark.executor.memory=640m"}, 1, "", nil},
	} {
		t.Run(strings.Join(append([]string{c.scenario}, c.changes...), " "), func(t *testing.T) {
			run, text := explained(t, c.scenario, explain.Request{}, c.changes...)
			cell := run.Cells[0]
			var cause cluster.Cause
			if cell.LimitedBy != nil {
				cause = *cell.LimitedBy
			}
			if cell.Granted != c.granted || cause != c.cause {
				t.Errorf("%d granted, limited by %q; want %d and %q", cell.Granted, cause, c.granted, c.cause)
			}
			if c.cause == cluster.MaxAllocation && cell.Trials[0].Apps[0].Started {
				t.Error("the master was started, although Spark refuses before it submits")
			}
			says(t, text, c.says...)
		})
	}
}

func TestTheFifthMasterWaits(t *testing.T) {
	started := func(run *results.Run) (n int) {
		for _, app := range run.Cells[0].Trials[0].Apps {
			if app.Started {
				n++
			}
		}
		return n
	}
	run, text := explained(t, "fifth-application", explain.Request{})
	says(t, text, "app5 does not start: it is held by am-limit", "charged 10,240 MB, and 2,560 MB more would pass the limit of 11,264 MB",
		"maximum-am-resource-percent 0.15 (now 0.1): it starts")
	raised, _ := explained(t, "fifth-application", explain.Request{}, cs+"maximum-am-resource-percent=0.2")
	if started(run) != 4 || started(raised) != 5 {
		t.Errorf("%d and %d masters ran, want 4 and 5", started(run), started(raised))
	}
}

func TestALimitOnAUsersApplicationsNamesThatUsersKey(t *testing.T) {
	fair := "yarn.resourcemanager.scheduler.class=" + settings.FairSchedulerClass
	for _, user := range []string{"ann", "root"} {
		for key, policy := range map[string][]string{cs + "user." + user + ".max-parallel-apps": nil, "fair.user." + user + ".maxRunningApps": {fair, "queue=etl"}} {
			_, text := explained(t, "", explain.Request{App: "app2"}, append(policy, "apps=2", "containers=2", "sleep=1m", "user="+user, key+"=1")...)
			says(t, text, "user "+user+" runs 1 application, and may run 1", "What helps", "With "+key[strings.LastIndex(key, ".")+1:]+" 2 (now 1),", "See "+key)
		}
	}
}

func TestHeartbeatsAndPollingSetThePace(t *testing.T) {
	for _, c := range []struct {
		change       string
		least, most  record.Seconds // until the last grant
		sparkSeesAll record.Seconds
	}{
		{cs + "per-node-heartbeat.maximum-offswitch-assignments=1", 9, 10, 12.1},
		{cs + "per-node-heartbeat.maximum-offswitch-assignments=4", 2, 3, 3.1},
		{cs + "schedule-asynchronously.enable=true", 0.035, 0.1, 0.1},
	} {
		run, text := explained(t, "idle-cluster", explain.Request{}, c.change, "driver=spark")
		for _, trial := range run.Cells[0].Trials {
			app := trial.Apps[0]
			if *app.FullAllocation < c.least || *app.FullAllocation > c.most+0.001 || math.Abs(float64(*app.Acquired-c.sparkSeesAll)) > 1e-6 {
				t.Errorf("%s: granted after %v s and collected after %v s", c.change, *app.FullAllocation, *app.Acquired)
			}
		}
		if c.least == 9 {
			says(t, text, "4 nodes x 1 container for each heartbeat", "so 40 take about 10.0 s",
				"With async, ", "in all")
		}
	}
}

func TestAGrantBetweenPollsWaitsForTheNext(t *testing.T) {
	run, text := explained(t, "idle-cluster", explain.Request{}, "driver=spark", "nodes=1", "containers=1",
		"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=4500")
	says(t, text, "uncollected: Spark learns of a grant only on its next call")
	between := 0
	for _, trial := range run.Cells[0].Trials {
		if app := trial.Apps[0]; *app.FullAllocation > 1.5 && *app.FullAllocation < 3 {
			if between++; *app.Acquired != 3.1 {
				t.Errorf("granted after %v s and collected after %v s, want 3.1", *app.FullAllocation, *app.Acquired)
			}
		}
	}
	if between == 0 {
		t.Error("no grant fell between the calls at 1.4 s and 3 s")
	}
}

func TestTheFoundingCases(t *testing.T) {
	_, text := explained(t, "am-limit-inversion", explain.Request{})
	says(t, text, "app3 does not start: it is held by am-limit", "activation is never taken back", "app2 falls from 1 to 0")
	for variant, phrase := range map[string]string{
		"as-posted":       "(no-victim)",
		"threshold-0.5":   "fairSharePreemptionThreshold 1.0 (now 0.5): 9 containers become 17",
		"two-small-nodes": "(at-fair-share)",
		"96g-nodes":       "cluster-utilization-threshold 0.6 (now 0.8): 0 containers become 17",
	} {
		_, text := explained(t, "weighted-preemption", explain.Request{Variant: variant, App: "high"}, "trials=3")
		says(t, text, phrase)
	}
}

func TestAnApplicationInASnapshot(t *testing.T) {
	folder := filepath.Join("..", "snapshot", "testdata", "capacity-3.4")
	flags := []string{"snapshot=" + folder, "conf=" + filepath.Join(folder, "settings.txt")}
	_, text := explained(t, "", explain.Request{App: "application_1798879871976_0005"}, flags...)
	says(t, text, "does not start: it is held by am-limit", "root.users.reports.maximum-am-resource-percent</name>")
	_, text = explained(t, "", explain.Request{App: "application_1798879871976_0002"}, flags...)
	says(t, text, "is not waiting")
}

func TestPreemptionNeedsAQueueThatIsOwed(t *testing.T) {
	_, text := explained(t, "pools-vs-queues", explain.Request{}, "trials=3")
	says(t, text, "Preemption is off", "Preemption frees room only for a queue that is below its guarantee",
		"never obtain containers", "spark.scheduler.pool=high_priority had no effect", "urgent has its 1 container running")
}
