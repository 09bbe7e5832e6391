package results_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"allocbench/internal/input"
	"allocbench/internal/resultstest"
	"allocbench/results"
)

func compare(t *testing.T, a, b *results.Run) *results.Comparison {
	t.Helper()
	comparison, err := results.Compare(a, b)
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

// changed returns a run of the named shape with every trial edited.
func changed(name string, edit func(*results.Cell, *results.Trial)) *results.Run {
	run := resultstest.Runs()[name]
	for i := range run.Cells {
		for j := range run.Cells[i].Trials {
			edit(&run.Cells[i], &run.Cells[i].Trials[j])
		}
		run.Cells[i].Summarize()
	}
	return run
}

func TestARunDoesNotDifferFromItself(t *testing.T) {
	for name, run := range resultstest.Runs() {
		if len(run.Cells) == 0 {
			continue
		}
		if c := compare(t, run, run); c.Count(results.NoClearDifference) != len(c.Changes) {
			t.Errorf("%s: %s", name, c.Finding)
		}
	}
}

func TestEachKindOfRegressionIsFound(t *testing.T) {
	for _, c := range []struct {
		shape, want string
		edit        func(*results.Cell, *results.Trial)
	}{
		{"latency", "time to full allocation", func(_ *results.Cell, t *results.Trial) { *t.Apps[0].FullAllocation *= 1.1 }},
		{"steady", "grants per second", func(_ *results.Cell, t *results.Trial) { t.Steady.GrantsPerSecond *= 0.9 }},
		{"trace", "worst queue's p95 wait", func(_ *results.Cell, t *results.Trial) { t.Queues[2].Wait.P95 *= 1.1 }},
	} {
		before, after := resultstest.Runs()[c.shape], changed(c.shape, c.edit)
		comparison := compare(t, before, after)
		worse := comparison.WorseBy(0.05)
		if len(worse) != len(before.Cells) || worse[0].Measure != c.want || len(comparison.WorseBy(0.15)) > 0 {
			t.Errorf("%s: %s", c.shape, comparison.Finding)
		}
		if back := compare(t, after, before); back.Count(results.Better) != len(worse) || back.Count(results.Worse) > 0 {
			t.Errorf("%s, the other way: %s", c.shape, back.Finding)
		}
	}
}

func TestTrialsThatStopFinishingAreTheWorstRegression(t *testing.T) {
	// B's one finished trial is its fastest, so its mean alone would look like a gain.
	after := changed("latency", func(c *results.Cell, t *results.Trial) {
		if *t.Apps[0].FullAllocation /= 2; c.Containers == 100 && c.Allocator == results.Sync && t.Seed > 0 {
			resultstest.Stop(&t.Apps[0], 71)
		}
	})
	after.Settings, after.Cells = []results.Setting{{Key: "maximum-capacity", Value: "50"}}, after.Cells[1:]
	comparison := compare(t, resultstest.Runs()["latency"], after)
	if worse := comparison.WorseBy(10); len(worse) != 1 || worse[0].Cell != "100 containers, sync" {
		t.Errorf("got %v", worse)
	}
	var out bytes.Buffer
	if err := comparison.Write(&out, results.Table); err != nil {
		t.Fatal(err)
	}
	checkGolden(t, "compare", out.String())
	checkFits(t, out.String())
}

func TestRunsOfOneAllocatorEachAreMatched(t *testing.T) {
	only := func(allocator string) *results.Run {
		run := resultstest.Runs()["latency"]
		run.Cells = slices.DeleteFunc(run.Cells, func(c results.Cell) bool { return c.Allocator != allocator })
		return run
	}
	c := compare(t, only(results.Sync), only(results.Async))
	if c.Count(results.Better) != 6 || !slices.Equal(c.Notes, []string{`The inputs differ: allocator is "sync" in A and "async" in B.`}) {
		t.Errorf("%s %q", c.Finding, c.Notes)
	}
}

func TestWhatCannotBeCompared(t *testing.T) {
	one := func(time float64) *results.Run { return resultstest.Run(resultstest.Timed(results.Cell{}, time)) }
	if c := compare(t, one(1), one(2)); c.Count(results.TooFewTrials) != 2 || !strings.Contains(c.Finding, "--trials") {
		t.Errorf("single trials: %s", c.Finding)
	}
	runs := resultstest.Runs()
	if _, err := results.Compare(runs["steady"], runs["trace"]); !input.IsError(err) {
		t.Errorf("throughput against a trace: %v", err)
	}
}

func TestCSVNamesAllocatorsPlainly(t *testing.T) {
	run := changed("latency", func(c *results.Cell, _ *results.Trial) { c.Today = c.Allocator == results.Sync })
	var out bytes.Buffer
	if err := compare(t, run, run).Write(&out, results.CSV); err != nil || !strings.Contains(out.String(), "\n100,sync,runtime,") {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}

func TestAWindowThatGrantsNothingHasNoBetterLatency(t *testing.T) {
	stalled := changed("steady", func(_ *results.Cell, t *results.Trial) { *t.Steady = results.Steady{Window: 1} })
	for _, change := range compare(t, resultstest.Runs()["steady"], stalled).Changes {
		if change.Measure == "p99 latency" && change.Verdict != results.Worse {
			t.Errorf("%v: %s", change, change.Verdict)
		}
	}
}
