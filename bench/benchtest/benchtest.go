// Package benchtest turns scenarios into Go benchmarks, whose output benchstat reads.
package benchtest

import (
	"fmt"
	"testing"

	"allocbench/bench"
	"allocbench/internal/record"
)

// Run gives each cell of the scenario a sub-benchmark, in which one operation is one trial.
//
// On the model, sim-sec is the simulated time to full allocation. It is the mean over the cell's
// trials, so it does not depend on the number of operations. On a wall clock the same time is
// latency-sec. A steady load reports grants/s, p99-latency-sec, retries/grant and allocs/grant.
func Run(b *testing.B, s *bench.Scenario) {
	b.Helper()
	experiment, err := s.Prepare()
	if err != nil {
		b.Fatal(err)
	}
	for _, cell := range experiment.Cells {
		b.Run(name(cell), func(b *testing.B) {
			b.ReportAllocs()
			one, measured := *cell, record.Cell{}
			for one.Trials = 1; b.Loop(); one.Seed++ {
				if trials := trialsOf(b, &one); cell.Target != record.Model {
					measured.Trials = append(measured.Trials, trials...)
				}
			}
			if cell.Target == record.Model {
				measured.Trials = trialsOf(b, cell)
			}
			report(b, cell, &measured)
		})
	}
}

func name(cell *bench.Cell) string {
	name := "allocator=" + cell.Allocator
	if len(cell.Scenario.Targets) > 1 {
		name = fmt.Sprintf("target=%s/%s", cell.Target, name)
	}
	if cell.Variant != "" {
		name = "variant=" + cell.Variant + "/" + name
	}
	for _, swept := range cell.Sweep {
		name += "/" + swept.Key + "=" + swept.Value
	}
	if cell.Containers > 0 {
		name += fmt.Sprint("/containers=", cell.Containers)
	}
	return name
}

func trialsOf(b *testing.B, cell *bench.Cell) []record.Trial {
	records, err := bench.RunCells(b.Context(), []*bench.Cell{cell}, bench.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return records[0].Trials
}

func report(b *testing.B, cell *bench.Cell, measured *record.Cell) {
	mean := func(unit string, of func(*record.Trial) float64) {
		b.ReportMetric(measured.Sample(func(t *record.Trial) (float64, bool) { return of(t), true }).Mean(), unit)
	}
	measured.Summarize()
	switch full := measured.Times(record.FullAllocation); {
	case measured.Unfinished > 0:
		b.Fatalf("%d trials were cut off at their deadline", measured.Unfinished)
	case cell.Steady():
		b.ReportMetric(0, "ns/op") // which would only be the length of the window
		b.ReportMetric(measured.GrantsPerSecond, "grants/s")
		if tail := record.TailLatency.Of(measured); tail.Complete() {
			b.ReportMetric(tail.Mean(), "p99-latency-sec")
		}
		mean("retries/grant", func(t *record.Trial) float64 { return t.Steady.RetriesPerGrant })
		mean("allocs/grant", func(t *record.Trial) float64 { return t.Steady.AllocsPerGrant })
	case cell.Listed.Measured().Len() == 0:
		mean("p95-wait-sec", func(t *record.Trial) float64 { return float64(t.Work.Wait.P95) })
	case !full.Complete():
		b.ReportMetric(float64(measured.Granted), "granted")
	case cell.Target == record.Model:
		b.ReportMetric(full.Mean(), "sim-sec")
	default:
		b.ReportMetric(full.Mean(), "latency-sec")
		b.ReportMetric(measured.GrantsPerSecond, "grants/s")
	}
}
