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
	queues   map[string]*queueTotals
	perNode  []int // the listed applications' grants
	launched int64

	memory cluster.MB // of all nodes

	// These are as the measured window opened.
	openedAt time.Duration
	mallocs  uint64

	steady *record.Steady
}

type queueTotals struct {
	record.QueueTrial
	wait, appWait meter.Histogram
	waits         waitTotals
}

func (t *totals) queue(path string) *queueTotals {
	if t.queues == nil {
		t.queues = map[string]*queueTotals{}
	}
	if t.queues[path] == nil {
		t.queues[path] = &queueTotals{QueueTrial: record.QueueTrial{Queue: path}}
	}
	return t.queues[path]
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
