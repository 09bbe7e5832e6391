package drivers_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
)

func parse(t *testing.T, text string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse("scenario", []byte("format: 1\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func prepare(t *testing.T, s *scenario.Scenario) []*runner.Cell {
	t.Helper()
	e, err := runner.Prepare(s)
	if err != nil {
		t.Fatal(err)
	}
	return e.Cells
}

func runScenario(t *testing.T, s *scenario.Scenario) []record.Cell {
	t.Helper()
	cells, err := runner.RunCells(t.Context(), prepare(t, s), runner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return cells
}

// firstApps runs one trial under sync.
func firstApps(t *testing.T, text string) []record.AppTrial {
	t.Helper()
	return runScenario(t, parse(t, "trials: 1\nallocators: sync\n"+text))[0].Trials[0].Apps
}

func TestEMRsOverheadFactor(t *testing.T) {
	const cluster = `
nodes: {count: 10, memory: 248g, vcores: 96}
apps: [{containers: 230, sleep: 2m}]
settings:
  yarn.scheduler.minimum-allocation-mb: 32
  spark.executor.memory: 9486M
  spark.yarn.executor.memoryOverheadFactor: 0.1875
`
	for more, want := range map[string]int{"": 220, "  spark.executor.memoryOverheadFactor: 0.1": 230} {
		if app := firstApps(t, cluster+more)[0]; app.Held != want {
			t.Errorf("%q: %d executors, want %d", more, app.Held, want)
		}
	}
}

func TestResourcesFromSparksKeys(t *testing.T) {
	const cluster = `
nodes: {count: 3, memory: 96g, vcores: 16, resources: {yarn.io/gpu: 1, acme.com/licence: 2}}
apps: [{containers: 7, sleep: 1m}]
settings:
  yarn.scheduler.capacity.resource-calculator: DominantResourceCalculator
  yarn.scheduler.capacity.maximum-am-resource-percent: 1
  `
	for keys, want := range map[string]int{
		"spark.executor.resource.gpu.amount: 1":                                                                            3,
		"spark.yarn.executor.resource.acme.com/licence.amount: 1":                                                          6,
		"spark.executor.resource.licence.amount: 1":                                                                        7, // Spark's own, which YARN never sees
		"spark.executor.resource.gpu.amount: 1\n  spark.submit.deployMode: cluster\n  spark.driver.resource.gpu.amount: 1": 2,
	} {
		if app := firstApps(t, cluster+keys)[0]; app.Held != want {
			t.Errorf("%s: %d executors, want %d", keys, app.Held, want)
		}
	}
	if app := firstApps(t, cluster+"spark.executor.resource.fpga.amount: 1")[0]; !strings.Contains(strings.Join(app.Notes, ""), "no resource type yarn.io/fpga") {
		t.Errorf("notes %q", app.Notes)
	}
}

func TestAsyncGainsLittleWhereTheInputIsOnTheNodes(t *testing.T) {
	const file = `
hadoop: 3.3.6
trials: 3
nodes: {count: 10}
apps: [{settings: {spark.dynamicAllocation.enabled: true, spark.executor.memory: 2g}, jobs: [{tasks: 300, task-time: 2m}]}]`
	e, err := runner.Prepare(parse(t, file))
	if err != nil || !strings.Contains(strings.Join(e.Cells[0].Notes, ""), "try --set benchrun.input=local") {
		t.Fatalf("no note of the other end: %v", err)
	}
	if e, err = e.BothEnds(); err != nil {
		t.Fatal(err)
	}
	cells := runScenario(t, e.Scenario)
	gain := func(i int) float64 {
		return cells[i].Times(record.FullAllocation).Mean() / cells[i+1].Times(record.FullAllocation).Mean()
	}
	if remote, local := gain(0), gain(2); remote < 3.5 || local < 1 || local > 1.15 {
		t.Errorf("async is %.2f times as fast with remote input and %.2f with local; want about 4 and 1.1", remote, local)
	}
}

func TestACountUnderDynamicAllocationRamps(t *testing.T) {
	app := firstApps(t, `
nodes: {count: 300}
settings: {spark.dynamicAllocation.enabled: true, spark.dynamicAllocation.minExecutors: 2, spark.dynamicAllocation.maxExecutors: 400}
apps: [{containers: 500}]`)[0]
	// Nine steps, a second apart, add the 398.
	if app.Requested != 400 || app.FullAllocation == nil || *app.FullAllocation < 11 || *app.FullAllocation > 13 || app.Runtime == nil {
		t.Errorf("%+v", app)
	}
}

func TestMapredSiteSizesAJobButChoosesNoDriver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mapred-site.xml")
	const site = `<configuration>
<property><name>mapreduce.map.java.opts</name><value>-Dpassword=hunter2 -Xmx1g -Xmx3276m</value></property>
<property><name>mapreduce.job.reduces</name><value>3</value></property></configuration>`
	if err := os.WriteFile(path, []byte(site), 0o644); err != nil {
		t.Fatal(err)
	}
	cluster := "hadoop: 3.4.1\nnodes: {count: 1, memory: 10g}\nconf: '" + path + "'\n"
	if app := firstApps(t, cluster+"apps: [{containers: 4}]")[0]; app.Requested != 4 {
		t.Errorf("without a driver: %+v", app)
	}
	// Two maps of 4 GB fit at once, so there are two waves of them and then the reducers.
	job := cluster + "apps: [{driver: mapreduce, containers: 4, sleep: 100s}]"
	if app := firstApps(t, job)[0]; app.Requested != 7 || *app.Runtime < 300 || *app.Runtime > 330 {
		t.Errorf("%+v", app)
	}
	if heap := prepare(t, parse(t, job))[0].Settings.Map()["mapreduce.map.java.opts"]; heap != "-Xmx3276m" {
		t.Errorf("kept %q", heap)
	}
}

func TestEarlyReducersHoldWhatTheMapsNeed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trace.json")
	const job = `{"job.tasks": [{"count": 40, "duration.ms": 60000}, {"count": 8, "duration.ms": 60000, "container.type": "reduce"}]}`
	if err := os.WriteFile(path, []byte(job), 0o644); err != nil {
		t.Fatal(err)
	}
	cells := runScenario(t, parse(t, `
trials: 1
allocators: async
nodes: {count: 1, memory: 9g}
sweep: {mapreduce.job.reduce.slowstart.completedmaps: [1, 0.05]}
trace: {file: '`+path+`'}`))
	// Eight tasks fit: five waves of maps and one of reducers, unless reducers take up to half.
	if late, early := cells[0].Trials[0].Elapsed, cells[1].Trials[0].Elapsed; late > 380 || early < late+55 {
		t.Errorf("%v s with reducers after the maps, and %v s with early ones", late, early)
	}
}

func TestTheMastersLabelChoosesItsAMLimit(t *testing.T) {
	apps := firstApps(t, `
nodes: [{count: 2, memory: 16g, label: CORE}, {count: 6, memory: 16g}]
settings:
  yarn.node-labels.enabled: true
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.5
  yarn.scheduler.capacity.root.accessible-node-labels.CORE.capacity: 100
  yarn.scheduler.capacity.root.default.accessible-node-labels.CORE.capacity: 100
  spark.yarn.am.nodeLabelExpression: CORE
  spark.submit.deployMode: cluster
  spark.driver.memory: 8g
apps: [{count: 2, containers: 2, sleep: 2m}]`)
	if first, second := *apps[0].AskedAt, *apps[1].AskedAt; first > 10 || second < 120 {
		t.Errorf("the masters asked at %v and %v s; CORE has room for one at a time", first, second)
	}
}
