package comparison_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"allocbench/internal/compare"
	"allocbench/internal/input"
	"allocbench/internal/record"
	"allocbench/internal/resultstest"
	"allocbench/internal/view/comparison"
	"allocbench/results"
)

func compared(t *testing.T, a, b *results.Run) *comparison.Report {
	t.Helper()
	report, err := comparison.New(a, b)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// changed returns a run of the named shape with every trial edited.
func changed(name string, edit func(*record.Cell, *record.Trial)) *results.Run {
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
		if c := compared(t, run, run); c.Count(compare.NoClearDifference) != len(c.Changes) {
			t.Errorf("%s: %s", name, c.Finding())
		}
	}
}

func TestEachKindOfRegressionIsFound(t *testing.T) {
	for _, c := range []struct {
		shape, want string
		edit        func(*record.Cell, *record.Trial)
	}{
		{"latency", "time to full allocation", func(_ *record.Cell, t *record.Trial) { *t.Apps[0].FullAllocation *= 1.1 }},
		{"steady", "grants per second", func(_ *record.Cell, t *record.Trial) { t.Steady.GrantsPerSecond *= 0.9 }},
		{"trace", "worst queue's p95 wait", func(_ *record.Cell, t *record.Trial) { t.Queues[2].Wait.P95 *= 1.1 }},
	} {
		before, after := resultstest.Runs()[c.shape], changed(c.shape, c.edit)
		report := compared(t, before, after)
		worse := report.WorseBy(0.05)
		if len(worse) != len(before.Cells) || worse[0].Measure.Name != c.want || len(report.WorseBy(0.15)) > 0 {
			t.Errorf("%s: %s", c.shape, report.Finding())
		}
		if back := compared(t, after, before); back.Count(compare.Better) != len(worse) || back.Count(compare.Worse) > 0 {
			t.Errorf("%s, the other way: %s", c.shape, back.Finding())
		}
	}
}

func TestTrialsThatStopFinishingAreTheWorstRegression(t *testing.T) {
	// B's one finished trial is its fastest, so its mean alone would look like a gain.
	after := changed("latency", func(c *record.Cell, t *record.Trial) {
		if *t.Apps[0].FullAllocation /= 2; c.Containers == 100 && c.Allocator == record.Sync && t.Seed > 0 {
			resultstest.Stop(&t.Apps[0], 71)
		}
	})
	after.Settings, after.Cells = []record.Setting{{Key: "maximum-capacity", Value: "50"}}, after.Cells[1:]
	report := compared(t, resultstest.Runs()["latency"], after)
	if worse := report.WorseBy(10); len(worse) != 1 || !strings.Contains(report.Describe(worse[0]), "(100 containers, sync)") {
		t.Errorf("got %v", worse)
	}
	var out bytes.Buffer
	if err := report.Write(&out, results.Table); err != nil {
		t.Fatal(err)
	}
	resultstest.CheckText(t, "testdata/compare.txt", out.String())
}

func TestRunsOfOneAllocatorEachAreMatched(t *testing.T) {
	only := func(allocator string) *results.Run {
		run := resultstest.Runs()["latency"]
		run.Cells = slices.DeleteFunc(run.Cells, func(c record.Cell) bool { return c.Allocator != allocator })
		return run
	}
	c := compared(t, only(record.Sync), only(record.Async))
	if c.Count(compare.Better) != 6 || !slices.Equal(c.Notes(), []string{`The inputs differ: allocator is "sync" in A and "async" in B.`}) {
		t.Errorf("%s %q", c.Finding(), c.Notes())
	}
}

func TestWhatCannotBeCompared(t *testing.T) {
	one := func(time float64) *results.Run { return resultstest.Run(resultstest.Timed(record.Cell{}, time)) }
	if c := compared(t, one(1), one(2)); c.Count(compare.TooFewTrials) != 2 || !strings.Contains(c.Finding(), "--trials") {
		t.Errorf("single trials: %s", c.Finding())
	}
	runs := resultstest.Runs()
	if _, err := comparison.New(runs["steady"], runs["trace"]); !input.IsError(err) {
		t.Errorf("throughput against a trace: %v", err)
	}
}

func TestCSVNamesAllocatorsPlainly(t *testing.T) {
	run := changed("latency", func(c *record.Cell, _ *record.Trial) { c.Today = c.Allocator == record.Sync })
	var out bytes.Buffer
	if err := compared(t, run, run).Write(&out, results.CSV); err != nil || !strings.Contains(out.String(), "\n100,sync,runtime,") {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}

func TestAWindowThatGrantsNothingHasNoBetterLatency(t *testing.T) {
	stalled := changed("steady", func(_ *record.Cell, t *record.Trial) { *t.Steady = record.Steady{Window: 1} })
	for _, change := range compared(t, resultstest.Runs()["steady"], stalled).Changes {
		if change.Measure.Name == "p99 latency" && change.Verdict != compare.Worse {
			t.Errorf("%v: %s", change, change.Verdict)
		}
	}
}
