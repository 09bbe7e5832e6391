package trial_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"allocbench/internal/record"
	"allocbench/internal/trial"
)

const randomTrials = 300

func run(t testing.TB, target trial.Target, setup trial.Setup) record.Trial {
	t.Helper()
	result, err := target.Run(t.Context(), setup)
	if err != nil {
		t.Fatalf("seed %d, %s: %v", setup.Input.Seed, setup.Allocator, err)
	}
	return result
}

func forRandomTrials(check func(seed uint64, allocator string)) {
	for seed := range uint64(randomTrials) {
		check(seed, record.Sync)
		check(seed, record.Async)
	}
}

// checkSkipping also tries some seeds that once differed.
func checkSkipping(t *testing.T, policy scheduler, known ...uint64) {
	check := func(seed uint64, allocator string) {
		skipping := run(t, trial.Model{}, randomSetup(t, seed, allocator, policy))
		setup := randomSetup(t, seed, allocator, policy)
		setup.Input.NoSkipping = true
		everyStep := run(t, trial.Model{}, setup)
		if diff := cmp.Diff(everyStep, skipping); diff != "" {
			t.Fatalf("seed %d, %s (-every step +skipping):\n%s", seed, allocator, diff)
		}
	}
	forRandomTrials(check)
	for _, seed := range known {
		check(seed, record.Sync)
		check(seed, record.Async)
	}
}

func TestSkippingChangesNoResult(t *testing.T) { checkSkipping(t, capacityScheduler, 479) }

func TestSkippingChangesNoResultWithLabels(t *testing.T) { checkSkipping(t, labelledScheduler) }

func TestWaitsAddUpToTheTimeUntilReady(t *testing.T) {
	checked := 0
	forRandomTrials(func(seed uint64, allocator string) {
		for _, app := range run(t, trial.Model{}, randomSetup(t, seed, allocator, capacityScheduler)).Apps {
			if app.Ready == nil {
				continue
			}
			checked++
			sum := app.SubmittedAt
			for _, wait := range app.Waits {
				sum += wait.Seconds
			}
			if ready := *app.AskedAt + *app.Ready; math.Abs(float64(sum-ready)) > 1e-6 {
				t.Fatalf("seed %d, %s, %s: waits end at %v, but it was ready at %v: %+v", seed, allocator, app.Name, sum, ready, app.Waits)
			}
		}
	})
	if checked < randomTrials {
		t.Errorf("only %d applications became ready", checked)
	}
}

func TestAnUnmetRequestHasALastingCause(t *testing.T) {
	causes := map[string]int{}
	forRandomTrials(func(seed uint64, allocator string) {
		result := run(t, trial.Model{}, randomSetup(t, seed, allocator, capacityScheduler))
		if result.Outcome == record.Deadline && !slices.ContainsFunc(result.Apps, func(a record.AppTrial) bool { return a.Killed > 2 }) {
			t.Fatalf("seed %d, %s: ran to its deadline", seed, allocator)
		}
		for _, app := range result.Apps {
			if app.FullAllocation != nil {
				continue
			}
			if app.LimitedBy == nil {
				t.Fatalf("seed %d, %s: %s has %d of %d, and no cause", seed, allocator, app.Name, app.Granted, app.Requested)
			}
			causes[string(app.LimitedBy.Cause)]++
		}
	})
	for _, cause := range []string{"user-limit", "queue-max", "am-limit", "node-fit", "cluster-full"} {
		if causes[cause] == 0 {
			t.Errorf("no request was limited by %s: %v", cause, causes)
		}
	}
	t.Log(causes)
}
