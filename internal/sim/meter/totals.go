// Package meter counts what applications are granted and how long they wait. The simulation and the
// throughput harness both use it, so a figure means the same from either.
package meter

import (
	"runtime"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
	"allocbench/workloads"
)

// Totals is what one goroutine counts across applications.
type Totals struct {
	Work record.Work
	Wait Histogram // from ask to grant

	held     cluster.MB
	heldAt   time.Duration
	heldTime float64 // held memory added up over time, in MB nanoseconds

	grantsBefore int64 // as the window opened
}

func (t *Totals) hold(now time.Duration, change cluster.MB) {
	t.heldTime += float64(t.held) * float64(now-t.heldAt)
	t.held, t.heldAt = t.held+change, now
}

// OpenWindow starts the measured window.
func (t *Totals) OpenWindow(now time.Duration) {
	t.heldAt, t.heldTime, t.grantsBefore = now, 0, t.Work.Grants
	t.Wait.reset()
}

// Add takes in the counts of another goroutine, as they stand at the end of the window.
func (t *Totals) Add(end time.Duration, o *Totals) {
	o.hold(end, 0)
	t.heldTime += o.heldTime
	t.grantsBefore += o.grantsBefore
	t.Work.Grants += o.Work.Grants
	t.Work.AllocateCalls += o.Work.AllocateCalls
	t.Wait.merge(&o.Wait)
}

// Steady summarises a window, given the memory of all nodes and the heap allocations made in it.
func (t *Totals) Steady(start, end time.Duration, memory cluster.MB, mallocs uint64) *record.Steady {
	t.hold(end, 0)
	length, grants := end-start, t.Work.Grants-t.grantsBefore
	return &record.Steady{
		Window: Seconds(length), Grants: grants, GrantsPerSecond: float64(grants) / length.Seconds(),
		Latency: t.Wait.Quantiles(), Fill: t.heldTime / float64(length) / float64(memory),
		AllocsPerGrant: float64(mallocs) / float64(max(1, grants)),
	}
}

// Mallocs counts the process's heap allocations so far.
func Mallocs() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

// Seconds converts a duration for a record.
func Seconds(d time.Duration) record.Seconds {
	return record.Seconds(float64(d) / float64(time.Second))
}

// Between returns the time from one moment to another, or nil if either never came.
func Between(from, to time.Duration) *record.Seconds {
	if from >= workloads.Never || to >= workloads.Never {
		return nil
	}
	return new(Seconds(max(0, to-from)))
}
