package trial_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/trial"
	"allocbench/workloads"
	"allocbench/workloads/churn"
)

const base, wave = 20, 4

// churning returns four applications in two queues, whose bases fill half of the cluster.
func churning(t *testing.T, window time.Duration, keys map[string]any) trial.Setup {
	d := dice{Rand: rand.New(rand.NewPCG(0, 0)), t: t, values: settings.New(settings.DefaultVersion)}
	d.set("cs.root.queues", "a,b")
	d.set("cs.root.a.capacity", 50)
	d.set("cs.root.b.capacity", 50)
	d.set("cs.maximum-am-resource-percent", 1)
	d.set("cs.schedule-asynchronously.scheduling-interval-ms", 0)
	d.set("cs.schedule-asynchronously.maximum-threads", 2)
	for key, value := range keys {
		d.set(key, value)
	}
	one := cluster.Resources{Memory: 1024, VCores: 1}
	plan := sim.Input{
		Nodes: slices.Repeat([]cluster.NodeSpec{{Size: one.Times(base)}}, 8), Warmup: window, Window: window, Deadline: time.Hour,
	}
	for i, queue := range []string{"a", "b", "a", "b"} {
		submission := workloads.Submission{Name: fmt.Sprint("app", i), User: fmt.Sprint("user", i), Queue: queue, Requested: base}
		plan.Apps = append(plan.Apps, churn.New(workloads.Spec{Submission: submission, Size: one}, wave))
	}
	return trial.Setup{Input: plan, Settings: d.values, Allocator: record.Async}
}

func TestLiveChurnCountsEveryGrantWhoeverRunsTheMasters(t *testing.T) {
	for name, keys := range map[string]map[string]any{
		"one shard":               {"benchrun.async.batch": 1},
		"a shard for each worker": {"benchrun.async.batch": 4},
		"workers that pause":      {"cs.schedule-asynchronously.scheduling-interval-ms": 1},
		"Fair":                    {"benchrun.async.batch": 4, "yarn.resourcemanager.scheduler.class": settings.FairSchedulerClass, "yarn.scheduler.fair.continuous-scheduling-sleep-ms": 0, "yarn.scheduler.fair.update-interval-ms": 1},
		"in the simulation":       {"benchrun.async.batch": 4, "yarn.resourcemanager.scheduler.monitor.enable": true},
	} {
		t.Run(name, func(t *testing.T) {
			// A busy machine may need a longer window to get every application going.
			var result record.Trial
			idle := func(a record.AppTrial) bool { return a.Granted <= base+wave }
			for window := 20 * time.Millisecond; result.Steady == nil || result.Steady.Grants == 0 || slices.ContainsFunc(result.Apps, idle); window *= 4 {
				if window > 10*time.Second {
					t.Fatalf("some application never churned: %+v", result.Apps)
				}
				result = run(t, trial.Live{}, churning(t, window, keys))
			}
			var granted int64
			for _, app := range result.Apps {
				if granted += int64(app.Granted); app.Held < base || app.Held > base+wave {
					t.Errorf("%s holds %d containers", app.Name, app.Held)
				}
			}
			steady := result.Steady
			if result.Work.Grants != granted || steady.Latency.N != steady.Grants || steady.Grants > granted {
				t.Errorf("the applications got %d, the trial counts %d, and its window %d with %d latencies",
					granted, result.Work.Grants, steady.Grants, steady.Latency.N)
			}
			if steady.Fill <= 0 || steady.Fill > 0.6 {
				t.Errorf("the cluster was %.2f full", steady.Fill)
			}
		})
	}
}
