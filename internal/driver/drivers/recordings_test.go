package drivers_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/montanaflynn/stats"

	"allocbench/allocator/cluster"
	"allocbench/internal/eventlog"
	"allocbench/internal/fit"
	"allocbench/internal/master/tasks"
	"allocbench/internal/record"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/internal/testfiles"
	"allocbench/internal/trial"
	"allocbench/workloads/mapreduce"
)

// recording is a folder of logs from a whole cluster of three nodes: Hadoop 3.4.1 and Spark 4.0.1.
type recording string

func recorded(t *testing.T, name string) recording {
	return recording(testfiles.Path(t, "cluster-runs/"+name))
}

func (r recording) scenario(t *testing.T, text string) *scenario.Scenario {
	allocator := map[bool]string{false: record.Sync, true: record.Async}[strings.HasSuffix(string(r), "-async")]
	return parse(t, fmt.Sprintf("hadoop: 3.4.1\nnodes: {count: 3}\ntrials: 100\nallocators: %s\nconf: '%s/conf'\n%s", allocator, r, text))
}

// times returns when the matching lines of a log were written, in seconds since the epoch.
func (r recording) times(t *testing.T, log, pattern string) (seconds []float64) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(string(r), log+".log.gz"))
	file, err := os.Open(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := io.ReadAll(unzipped)
	for _, line := range regexp.MustCompile(`(?m)^(\S+ \S+) .*`+pattern).FindAllSubmatch(text, -1) {
		at, err := time.Parse(time.DateTime, string(line[1]))
		if err != nil {
			t.Fatal(err)
		}
		seconds = append(seconds, float64(at.UnixMilli())/1000)
	}
	return seconds
}

func (r recording) asked(t *testing.T, app int) float64 {
	return r.times(t, fmt.Sprintf("masters/*_%04d", app), "unlocalized container requests")[0]
}

// grants leaves out the master's.
func (r recording) grants(t *testing.T, app int) []float64 {
	return r.times(t, "rm", fmt.Sprintf(`_%04d_01_\d+ Container Transitioned from \w+ to ALLOCATED`, app))[1:]
}

func (r recording) events(t *testing.T) (logs []*eventlog.Log) {
	paths, _ := filepath.Glob(filepath.Join(string(r), "events", "*"))
	for _, path := range paths {
		log, err := eventlog.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		logs = append(logs, log)
	}
	return logs
}

func mean[T any](all []T, of func(T) float64) float64 {
	var values []float64
	for _, one := range all {
		values = append(values, of(one))
	}
	average, _ := stats.Mean(values)
	return average
}

func within(t *testing.T, what string, model, real, tolerance float64) {
	t.Helper()
	t.Logf("%s: model %.3f, real %.3f (%+.1f%%)", what, model, real, 100*(model/real-1))
	if !(math.Abs(model-real) <= tolerance) {
		t.Errorf("%s is off by more than %.3f", what, tolerance)
	}
}

// submitted is recorded applications that are alike.
type submitted struct {
	apps      []int
	executors int
	text      string
}

var staticApps = []submitted{
	{[]int{1, 2, 3, 4}, 8, "apps: [{queue: etl, containers: 8, sleep: 20s, settings: {spark.executor.memory: 512m, spark.submit.deployMode: client}}]"},
	{[]int{5, 6}, 6, "apps: [{queue: prod, containers: 6, sleep: 20s, settings: {spark.executor.memory: 700m, spark.submit.deployMode: cluster}}]"},
}

func TestSparksAllocationAsRecorded(t *testing.T) {
	dynamic := submitted{[]int{1}, 7, "apps: [{jobs: [{tasks: 7, task-time: 21s}], settings: {spark.dynamicAllocation.enabled: true}}]"}
	for name, all := range map[string][]submitted{"spark-sync": staticApps, "spark-async": staticApps, "spark-dynamic": {dynamic}} {
		r := recorded(t, name)
		for _, s := range all {
			cell, what := runScenario(t, r.scenario(t, s.text))[0], fmt.Sprintf("%s, %d executors", name, s.executors)
			full := mean(s.apps, func(app int) float64 { return r.grants(t, app)[s.executors-1] - r.asked(t, app) })
			within(t, what+", full allocation", cell.Times(record.FullAllocation).Mean(), full, max(0.1*full, 0.05))
			within(t, what+", surplus", mean(cell.Trials, func(trial record.Trial) float64 { return float64(trial.Apps[0].Surplus) }),
				mean(s.apps, func(app int) float64 { return float64(len(r.grants(t, app)) - s.executors) }), 1)
		}
	}
}

// The aim is 15%, which most of these miss: docs/spark.md gives the figures. The bounds keep them from
// getting worse, for an application's own logs and for those of both applications together.
func TestCalibrationPredictsTheOtherAllocator(t *testing.T) {
	for from, to := range map[string]string{"spark-sync": "spark-async", "spark-async": "spark-sync"} {
		seen, unseen := recorded(t, from), recorded(t, to)
		all, later := seen.events(t), unseen.events(t)
		for _, s := range staticApps {
			ready := mean(s.apps, func(app int) float64 {
				return float64(later[app-1].Reached()[s.executors-1].UnixMilli())/1000 - unseen.asked(t, app)
			})
			for tolerance, logs := range map[float64][]*eventlog.Log{0.2: all[s.apps[0]-1 : slices.Max(s.apps)], 0.3: all} {
				predicted := unseen.scenario(t, s.text)
				predicted.Settings = seen.calibrate(t, logs)
				within(t, fmt.Sprintf("%s from %d logs of %s, %d executors, ready", to, len(logs), from, s.executors),
					runScenario(t, predicted)[0].Times(record.Ready).Mean(), ready, tolerance*ready)
			}
		}
	}
}

func (r recording) calibrate(t *testing.T, logs []*eventlog.Log) scenario.Settings {
	base := r.scenario(t, "apps: [{queue: etl}]")
	base.Trials = 0
	c, err := fit.Calibrate(t.Context(), base, logs)
	if err != nil {
		t.Fatal(err)
	}
	for _, log := range c.Logs {
		if log.Fitted != log.Target {
			t.Errorf("%d of %d executors were fitted, though YARN was idle: %q", log.Fitted, log.Target, log.Notes)
		}
	}
	return c.Scenario.Settings
}

func TestMapReducesRuntimeAsRecorded(t *testing.T) {
	r := recorded(t, "mapreduce")
	// Maps are timed from their assignment to their end, and reducers from the end of the last map.
	var mapsEnd float64
	group := func(kind string, count int, priority int32, memory cluster.MB) []tasks.Group {
		g, from := tasks.Group{Priority: priority, Size: cluster.Resources{Memory: memory, VCores: 1}}, mapsEnd
		for i := range count {
			attempt := fmt.Sprintf("_%s_%06d_0", kind, i)
			began := r.times(t, "masters/*", "Assigned container .*"+attempt)[0]
			ended := r.times(t, "masters/*", attempt+" .* from RUNNING")[0]
			g.Add(1, time.Duration((ended-max(began, from))*float64(time.Second)))
			mapsEnd = max(mapsEnd, ended)
		}
		return []tasks.Group{g}
	}
	job := mapreduce.Job{Maps: group("m", 12, mapreduce.MapPriority, 2048), Reduces: group("r", 2, mapreduce.ReducePriority, 3072)}

	cell := prepare(t, r.scenario(t, "apps: [{driver: mapreduce, queue: adhoc, containers: 12, settings: {mapreduce.job.reduces: 2}}]"))[0]
	var runtimes []float64
	for index := range cell.Trials {
		setup, err := cell.Setup(index)
		if err != nil {
			t.Fatal(err)
		}
		job.Submission, job.Exit = setup.Input.Apps[0].Submission(), settings.MapReduceExit.Get(cell.Settings)
		setup.Input.Apps[0] = mapreduce.New(job, mapreduce.NewConfig(cell.Settings))
		result, err := trial.Model{}.Run(t.Context(), setup)
		if err != nil {
			t.Fatal(err)
		}
		runtimes = append(runtimes, float64(*result.Apps[0].Runtime))
	}
	changes := r.times(t, "rm", `application_\S+ State change`)
	real := slices.Max(changes) - slices.Min(changes)
	model, _ := stats.Mean(runtimes)
	within(t, "runtime", model, real, 0.1*real)
}
