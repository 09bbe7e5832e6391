package record_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
	"allocbench/internal/resultstest"
)

func seconds(s record.Seconds) *record.Seconds { return &s }

func summarized(cell record.Cell) *record.Cell {
	cell.Summarize()
	return &cell
}

func TestStatOfOneToTen(t *testing.T) {
	cell := summarized(resultstest.Timed(record.Cell{Containers: 11}, 7, 1, 2, 3, 4, 5, 6, 8, 9, 10))
	want := &record.Stat{N: 10, Mean: 5.5, Stdev: record.Seconds(math.Sqrt(82.5 / 9)), P50: seconds(5), P95: seconds(10), P99: seconds(10)}
	if diff := cmp.Diff(want, cell.FullAllocation); diff != "" {
		t.Error(diff)
	}
	if cell.Requested != 11 || cell.Granted != 11 || cell.LimitedBy != nil {
		t.Errorf("granted %d of %d, limited by %v", cell.Granted, cell.Requested, cell.LimitedBy)
	}
}

func TestUnfinishedTrialsRankWorst(t *testing.T) {
	cell := resultstest.Timed(record.Cell{Containers: 100}, 1, 1, 2, 3, 4)
	for i := range 2 {
		resultstest.Stop(&cell.Trials[i].Apps[0], 80-9*i)
		cell.Trials[i].Outcome = record.Deadline
	}
	cell.Summarize()
	if diff := cmp.Diff(&record.Stat{N: 3, Missing: 2, Mean: 3, Stdev: 1, P50: seconds(4)}, cell.FullAllocation); diff != "" {
		t.Error(diff)
	}
	if cell.Unfinished != 2 || cell.Granted != 71 || *cell.LimitedBy != cluster.QueueMax {
		t.Errorf("%d unfinished, %d granted, limited by %s", cell.Unfinished, cell.Granted, *cell.LimitedBy)
	}
	if _, ok := record.RatioOf(record.FullAllocationTime, &cell, &cell); ok {
		t.Error("a speed-up was drawn from the finished trials alone")
	}
}

func TestSeveralApplications(t *testing.T) {
	trial := func(regranted, starved int) record.Trial {
		a, b := resultstest.App("a", 10, 2), resultstest.App("b", 10, 4)
		a.Granted, a.Killed = 10+regranted, regranted
		if starved > 0 {
			resultstest.Stop(&b, 10-starved)
		}
		return record.Trial{Apps: []record.AppTrial{a, b}}
	}
	cell := summarized(record.Cell{Trials: []record.Trial{trial(5, 3), trial(1, 0), trial(1, 0)}})
	if cell.Granted != 17 || cell.Requested != 20 {
		t.Errorf("got %d of %d: a's replacements must not hide b's shortfall", cell.Granted, cell.Requested)
	}
	if cell.FullAllocation.Mean != 4 || cell.GrantsPerSecond != 5 {
		t.Errorf("the slowest application took %v, at %v grants/s", cell.FullAllocation.Mean, cell.GrantsPerSecond)
	}
	if a, b := cell.Apps[0], cell.Apps[1]; a.Killed != 1 || b.Held != 10 {
		t.Errorf("not the commonest outcome: %+v, %+v", a, b)
	}
}

func reseeded(cell record.Cell, from uint64) *record.Cell {
	for i := range cell.Trials {
		cell.Trials[i].Seed += from
	}
	return summarized(cell)
}

func TestRatioIntervalByHand(t *testing.T) {
	// Both have a relative standard error of 0.1/√3, so there are 4 degrees of freedom and t is 2.7764.
	top, bottom := resultstest.Timed(record.Cell{}, 18, 20, 22), resultstest.Timed(record.Cell{}, 11, 10, 9)
	ratio, _ := record.RatioOf(record.FullAllocationTime, &top, reseeded(bottom, 100))
	low, high, _ := ratio.Interval(record.Alpha)
	reach := math.Exp(2.7764 * 0.1 * math.Sqrt(2.0/3))
	if diff := cmp.Diff([]float64{2 / reach, 2, 2 * reach}, []float64{low, ratio.Value, high}, cmpopts.EquateApprox(1e-4, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestRatioIntervalCoversTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(mean, spread float64) record.Cell {
		times := make([]float64, 10)
		for i := range times {
			times[i] = mean * (1 + spread*(2*random.Float64()-1))
		}
		return resultstest.Timed(record.Cell{}, times...)
	}
	for name, offset := range map[string]uint64{"paired": 0, "unpaired": 100} {
		const tries = 1000
		covered := 0
		for range tries {
			ratio, _ := record.RatioOf(record.FullAllocationTime, reseeded(draw(30, 0.1), 0), reseeded(draw(3, 0.6), offset))
			if low, high, _ := ratio.Interval(record.Alpha); low < 10 && 10 < high {
				covered++
			}
		}
		if covered < 930 || covered > 970 {
			t.Errorf("%s: the 95%% interval held the truth in %d of %d tries", name, covered, tries)
		}
	}
}

func TestATrialWithoutWaitsDoesNotShortenTheMean(t *testing.T) {
	served := record.QueueTrial{Queue: "root.a", Wait: record.Quantiles{N: 10, Mean: 4, P50: 3, P95: 8, P99: 9}}
	cell := record.Cell{Trials: []record.Trial{{Queues: []record.QueueTrial{served}}, {Queues: []record.QueueTrial{{Queue: "root.a"}}}}}
	if diff := cmp.Diff([]record.QueueTrial{served}, cell.Queues()); diff != "" {
		t.Error(diff)
	}
}
