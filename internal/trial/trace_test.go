package trial_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
	"allocbench/internal/trace"
	"allocbench/internal/trial"
)

// overloaded returns a trial whose trace keeps a cluster full of mixed sizes, so that asks hold
// many reservations and wait for renewals.
func overloaded(t *testing.T, seed uint64, allocator string) trial.Setup {
	setup := randomSetup(t, seed, allocator, capacityScheduler)
	plan := &setup.Input
	plan.Apps, plan.Deadline = nil, time.Minute
	for i := 0; len(plan.Nodes) < 24; i++ {
		plan.Nodes = append(plan.Nodes, plan.Nodes[i])
	}
	mix := trace.Mix{
		Span: 30 * time.Second, Load: 1.5, Memory: 24 * 10240, Users: 2, Master: cluster.Resources{Memory: 1024, VCores: 1},
		Queues: []trace.Share[string]{{Value: "a", Weight: 2}, {Value: "x", Weight: 1}, {Value: "y", Weight: 1}},
		Tasks:  4, MaxTasks: 20, TaskTime: 6 * time.Second,
	}
	for _, memory := range []cluster.MB{1024, 3072, 5120} {
		mix.Sizes = append(mix.Sizes, trace.Share[cluster.Resources]{Value: cluster.Resources{Memory: memory, VCores: 1}, Weight: 1})
	}
	generator, err := trace.NewGenerator(mix, seed)
	if err != nil {
		t.Fatal(err)
	}
	plan.Trace = trace.Replay(generator.Jobs())
	return setup
}

func TestSkippingChangesNoResultOfATrace(t *testing.T) {
	// A trace's wait states are sampled, at times that depend on the steps taken.
	sampled := cmpopts.IgnoreFields(record.QueueTrial{}, "Waits")
	for seed := range uint64(40) {
		for _, allocator := range []string{record.Sync, record.Async} {
			skipping := run(t, trial.Model{}, overloaded(t, seed, allocator))
			setup := overloaded(t, seed, allocator)
			setup.Input.NoSkipping = true
			if diff := cmp.Diff(run(t, trial.Model{}, setup), skipping, sampled); diff != "" {
				t.Fatalf("seed %d, %s (-every step +skipping):\n%s", seed, allocator, diff)
			}
		}
	}
}
