package fit

import (
	"fmt"
	"math"
	"testing"

	"allocbench/allocator/cluster"
	"allocbench/bench"
	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
	"allocbench/internal/view/phrase"
)

func runBuiltin(t *testing.T, name string) []*record.Cell {
	t.Helper()
	s, err := scenario.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	run, err := bench.Run(t.Context(), (*bench.Scenario)(s), runner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var cells []*record.Cell
	for i := range run.Cells {
		cells = append(cells, &run.Cells[i])
	}
	return cells
}

func TestYARN7327(t *testing.T) {
	cells := runBuiltin(t, "yarn-7327")
	if off := record.PublishedErrors(cells); off.N != 28 || off.Mean > 0.025 || off.Worst > 0.07 {
		t.Errorf("%v; want at most 2.5%% and 7%% over 28. If the model has changed, run benchrun fit", off)
	}
	for _, c := range cells {
		short := c.Variant == "vm-48" && c.Containers >= 50 || c.Variant == "metal-72" && c.Containers == 100
		if c.Times(record.FullAllocation).Complete() == short {
			t.Errorf("%s, %s: granted %s", c.Variant, c.Allocator, phrase.Shortfall(c))
		}
		// As for any application on 3 nodes, the second heartbeat comes after half a second on average.
		if wait := c.Times(record.FullAllocation); c.Allocator == record.Sync && c.Containers == 2 && math.Abs(wait.Mean()-0.5) > 0.12 {
			t.Errorf("%s: 2 containers take %.3f s; the master's start must not decide the heartbeat phase", c.Variant, wait.Mean())
		}
		if short && c.Variant == "metal-72" && (c.Granted != 71 || c.LimitedBy == nil || *c.LimitedBy != cluster.QueueMax) {
			t.Errorf("%s, %s: granted %s, limited by %v; want 71 and queue-max", c.Variant, c.Allocator, phrase.Shortfall(c), c.LimitedBy)
		}
	}
}

func TestPublishedRecoversTheConstantsBehindItsFigures(t *testing.T) {
	// Under async, n executors on one node are collected at 0.1 s, and register together.
	const clientStart, launch = 6.3, 0.9
	file := `{format: 1, trials: 2, nodes: {count: 1}, containers: [5, 10, 20], allocators: async,
settings: {benchrun.spark.client-start: 50s, benchrun.spark.master-start: 0s},
fitted: [{variants: [v], settings: [benchrun.spark.client-start, benchrun.spark.executor-launch]}],
variants: [{name: v, published: [`
	for _, n := range []float64{5, 10, 20} {
		const submit, sleep, exit = 1, 1, 0.5
		file += fmt.Sprintf("{allocator: async, containers: %v, runtime: %.2fs},", n, clientStart+submit+0.1+n*launch+sleep+exit)
	}
	s, err := scenario.Parse("made-up", []byte(file+"]}]}"))
	if err != nil {
		t.Fatal(err)
	}
	e, err := runner.Prepare(s)
	if err != nil {
		t.Fatal(err)
	}
	report, err := Published(t.Context(), e)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{clientStart, launch} {
		if got := report.Sets[0].Constants[i]; math.Abs(float64(got.Seconds)/want-1) > 0.05 || !got.Determined {
			t.Errorf("got %+v, want %v", got, want)
		}
	}
	if report.HeldOut.Worst > 0.02 {
		t.Errorf("held out: %+v", report.HeldOut)
	}
}
