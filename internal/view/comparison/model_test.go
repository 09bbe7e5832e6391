package comparison_test

import (
	"flag"
	"slices"
	"strconv"
	"testing"

	"allocbench/bench"
	"allocbench/internal/compare"
	"allocbench/internal/record"
	"allocbench/results"
)

var seeds = flag.Int("seeds", 16, "how many seeds the tests of compare's error rates use")

// modelRun runs the default scenario on the model, with more settings given as keys and values.
func modelRun(t *testing.T, seed int, settings ...string) *results.Run {
	t.Helper()
	scenario := bench.Default()
	for setting := range slices.Chunk(append(settings, "seed", strconv.Itoa(seed)), 2) {
		if err := scenario.Set(setting[0], setting[1]); err != nil {
			t.Fatal(err)
		}
	}
	run, err := bench.Run(t.Context(), scenario, bench.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestCompareOnTheModel(t *testing.T) {
	var runs []*results.Run
	for seed := range *seeds {
		runs = append(runs, modelRun(t, 1+seed))
	}
	t.Run("other seeds seldom raise an alarm", func(t *testing.T) {
		tries, alarms := 0, 0
		for i, a := range runs {
			for _, b := range runs[:i] {
				tries++
				if c := compared(t, a, b); c.Count(compare.NoClearDifference) < len(c.Changes) {
					alarms++
				}
			}
		}
		t.Logf("%d false alarms in %d tries", alarms, tries)
		if float64(alarms) > record.Alpha*float64(tries) {
			t.Fail()
		}
	})
	t.Run("heartbeats 10% slower are caught", func(t *testing.T) {
		slower := modelRun(t, 0, "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "1100")
		for seed, before := range runs {
			worse := compared(t, before, slower).WorseBy(0.05)
			if !slices.ContainsFunc(worse, func(c compare.Change) bool {
				return c.Cells.Base.Containers == 100 && c.Cells.Base.Allocator == record.Sync &&
					c.Measure.Name == record.FullAllocationTime.Name && *c.Change > 0.09 && *c.Change < 0.11
			}) {
				t.Errorf("against seed %d, found only %v", 1+seed, worse)
			}
		}
	})
}
