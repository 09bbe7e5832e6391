package trial_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/policy/capacity"
	"allocbench/internal/policy/fair"
	"allocbench/internal/record"
	"allocbench/internal/sim"
	"allocbench/internal/trial"
)

// A stock policy that lost a method would silently get the default instead.
type stockPolicy interface {
	allocator.Policy
	allocator.Describer
	allocator.Normalizer
	allocator.Tracker
	allocator.Ticker
	allocator.Hinter
	allocator.Diagnoser
}

var _, _ stockPolicy = (*capacity.Policy)(nil), (*fair.Policy)(nil)

// undiagnosed hides a policy's hints and diagnosis, and keeps its rules.
type undiagnosed struct {
	allocator.Policy
	allocator.Describer
	allocator.Normalizer
	allocator.Tracker
	allocator.Ticker
}

// patient keeps applications from giving up, which they do sooner if the policy says what holds them.
func patient(setup trial.Setup) trial.Setup {
	setup.Input.Deadline = 20 * time.Second
	setup.Input.Events = append(setup.Input.Events, sim.Event{At: time.Minute, Kind: sim.KillApp})
	return setup
}

func TestAPolicyWithoutSkippingOrDiagnosisGrantsTheSame(t *testing.T) {
	for seed := range uint64(20) {
		for _, name := range []string{record.Sync, record.Async} {
			want := run(t, trial.Model{}, patient(randomSetup(t, seed, name, capacityScheduler)))
			setup := patient(randomSetup(t, seed, name, capacityScheduler))
			policy, err := setup.Policy()
			if err != nil {
				t.Fatal(err)
			}
			stock := policy.(stockPolicy)
			setup.CustomPolicy = func(cluster.Options) allocator.Policy { return undiagnosed{stock, stock, stock, stock, stock} }
			got := run(t, trial.Model{}, setup)
			for i, app := range got.Apps {
				if diff := cmp.Diff(want.Apps[i].Grants, app.Grants); diff != "" || app.Waits != nil || got.Usage != nil {
					t.Fatalf("seed %d, %s, %s: waits %v, usage %v, grants:\n%s", seed, name, app.Name, app.Waits, got.Usage, diff)
				}
			}
		}
	}
}
