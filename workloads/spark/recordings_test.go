package spark

import (
	"slices"
	"strings"
	"testing"
	"time"

	"allocbench/workloads"
)

// The figures in this file were read from event logs of Spark 4.1.2. Times count from the first job.

func TestRecordedPools(t *testing.T) {
	const taskTime = 2 * time.Second
	for name, recording := range map[string]struct {
		settings  []string
		jobs      []JobSpec
		pools     []string
		completed []float64
		running   map[float64][]int
		note      string
	}{
		"minShare and weights": {
			settings: []string{"executor.cores=12", "scheduler.mode=FAIR", "pool.prod.minShare=6", "pool.etl.weight=2", "pool.adhoc.weight=1"},
			jobs: []JobSpec{
				{Name: "adhoc-1", Pool: "adhoc", Tasks: 36, TaskTime: taskTime},
				{Name: "etl-1", Pool: "etl", Tasks: 28, TaskTime: taskTime, At: seconds(0.5)},
				{Name: "prod-1", Pool: "prod", Tasks: 24, TaskTime: taskTime, At: seconds(1)},
			},
			pools: []string{"adhoc", "etl", "prod"}, completed: []float64{16.19, 14.22, 10.20},
			running: map[float64][]int{
				1: {12, 0, 0}, 3: {2, 4, 6}, 5: {2, 4, 6}, 7: {2, 4, 6}, 9: {2, 4, 6}, 11: {4, 8, 0}, 13: {8, 4, 0}, 15: {4, 0, 0},
			},
			note: "inside one application",
		},
		"FIFO ignores pools": {
			settings: []string{"executor.cores=4", "pool.prod.minShare=4", "pool.prod.weight=5", "pool.adhoc.weight=1"},
			jobs: []JobSpec{
				{Name: "first", Pool: "adhoc", Tasks: 10, TaskTime: taskTime},
				{Name: "second", Pool: "prod", Tasks: 8, TaskTime: seconds(1.5), At: seconds(0.5)},
				{Name: "third", Tasks: 3, TaskTime: time.Second, At: seconds(1)},
			},
			pools: []string{"default", "default", "default"}, completed: []float64{6.14, 8.67, 9.65},
			running: map[float64][]int{1: {4, 0, 0}, 3: {4, 0, 0}, 5: {2, 2, 0}, 7: {0, 4, 0}, 8: {0, 2, 2}, 9: {0, 0, 1}},
			note:    "had no effect: spark.scheduler.mode is FIFO",
		},
		"the pool given with --conf": {
			settings: []string{
				"executor.cores=4", "scheduler.mode=FAIR", "scheduler.pool=high_priority", "pool.default.schedulingMode=FAIR",
				"pool.high_priority.schedulingMode=FAIR", "pool.high_priority.minShare=24",
			},
			jobs: []JobSpec{
				{Name: "background", Tasks: 20, TaskTime: taskTime},
				{Name: "meant-urgent", Tasks: 6, TaskTime: taskTime, At: seconds(0.5)},
				{Name: "local-property", Pool: "high_priority", Tasks: 4, TaskTime: taskTime, At: seconds(9)},
				{Name: "dataframe", DataFrame: true, Tasks: 4, TaskTime: taskTime, At: seconds(11)},
			},
			pools: []string{"default", "default", "high_priority", "high_priority"}, completed: []float64{18.28, 8.14, 12.18, 14.26},
			running: map[float64][]int{
				1: {4, 0, 0, 0}, 3: {2, 2, 0, 0}, 5: {2, 2, 0, 0}, 7: {2, 2, 0, 0}, 9: {4, 0, 0, 0},
				11: {0, 0, 4, 0}, 13: {0, 0, 0, 4}, 15: {4, 0, 0, 0}, 17: {2, 0, 0, 0},
			},
			note: "spark.scheduler.pool=high_priority had no effect on background, meant-urgent:",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, workloads.Spec{}, recording.jobs, append(recording.settings, "executor.instances=1")...)
			for at := 1.0; at < 20; at++ {
				s.runUntil(seconds(at))
				var running []int
				for _, st := range s.app.tasks.stages {
					running = append(running, st.running)
				}
				if want := recording.running[at]; want != nil && !slices.Equal(running, want) {
					t.Errorf("at %v s running %v, Spark had %v", at, running, want)
				}
			}
			for i, job := range recording.jobs {
				got := s.jobs[job.Name]
				if (got.Completed-seconds(recording.completed[i])).Abs() > seconds(0.5) || got.Pool != recording.pools[i] {
					t.Errorf("%s completed at %v in %s, Spark at %v s in %s", job.Name, got.Completed, got.Pool, recording.completed[i], recording.pools[i])
				}
			}
			if !strings.Contains(strings.Join(s.notes, "\n"), recording.note) {
				t.Errorf("notes %q lack %q", s.notes, recording.note)
			}
		})
	}
}

func TestRecordedDynamicAllocation(t *testing.T) {
	s := start(t, workloads.Spec{Sleep: 13 * time.Second}, []JobSpec{{Name: "job", Tasks: 30, TaskTime: 4 * time.Second}},
		"dynamicAllocation.enabled=true", "dynamicAllocation.maxExecutors=6", "dynamicAllocation.executorIdleTimeout=5s")
	// When each executor could first run a task was down to JVM start-up, so it is an input.
	s.readyAt = func(n int) time.Duration { return seconds([]float64{4.43, 7.52, 7.79, 8.79, 9.23, 9.29}[n]) }
	s.runUntil(time.Minute)

	var wanted []int
	for _, change := range s.targets {
		wanted = append(wanted, change.Wanted)
	}
	if len(wanted) < 4 || !slices.Equal(wanted[:3], []int{1, 3, 6}) || !slices.IsSortedFunc(wanted[2:], func(a, b int) int { return b - a }) || wanted[len(wanted)-1] != 0 {
		t.Fatalf("targets %v, Spark had 1, 3, 6 and then fell to 0", wanted)
	}
	for i, at := range []float64{1.07, 2.10, 3.13} {
		if (s.targets[i].At - seconds(at)).Abs() > seconds(0.15) {
			t.Errorf("target %d at %v, Spark at %v s", wanted[i], s.targets[i].At, at)
		}
	}
	if got := s.jobs["job"].Completed; (got - seconds(29.63)).Abs() > seconds(0.5) {
		t.Errorf("completed at %v, Spark at 29.63 s", got)
	}
	if len(s.releases) != 6 || s.releases[0] < seconds(29.43) {
		t.Errorf("released at %v; want all 6, each at least 5 s after its last task", s.releases)
	}
}
