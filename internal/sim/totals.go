package sim

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
	"allocbench/internal/sim/meter"
)

// totals is what is counted across applications.
type totals struct {
	meter.Totals
	listed   []*app
	picked   []*app // from the trace
	queues   map[string]*queueTotals
	selected queueTotals
	waits    []time.Duration // of the grants in the latest reply, until noteUnlaunched has seen them
	perNode  []int           // the listed applications' grants
	launched int64

	memory cluster.MB // of all nodes

	// These are as the measured window opened.
	openedAt time.Duration
	mallocs  uint64

	steady *record.Steady
}

// mallocs counts the process's heap allocations, which mean something only in real time.
func (s *simulation) mallocs() uint64 {
	if s.clock == nil {
		return 0
	}
	return meter.Mallocs()
}

func (s *simulation) openWindow() {
	s.totals.OpenWindow(s.now)
	s.totals.openedAt, s.totals.mallocs = s.now, s.mallocs()
}

func (s *simulation) closeWindow() {
	t := &s.totals
	t.steady = t.Steady(t.openedAt, s.now, t.memory, s.mallocs()-t.mallocs)
	s.end(record.Done)
}
