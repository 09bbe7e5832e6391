package sim

import (
	"runtime"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/grow"
	"allocbench/results"
)

// tally is what is counted across applications.
type tally struct {
	work     results.Work
	wait     histogram
	listed   []*app
	queues   map[string]*queueTally
	perNode  []int // the listed applications' grants
	launched int64

	memory cluster.MB // of all nodes
	held   cluster.MB
	heldAt time.Duration
	// heldTime is held memory added up over time, in MB nanoseconds.
	heldTime float64

	window window
	steady *results.Steady
}

type queueTally struct {
	results.QueueTrial
	wait, appWait histogram
	waits         waitTotals
}

// window is the counts as the measured window opened.
type window struct {
	at      time.Duration
	grants  int64
	mallocs uint64
}

func (t *tally) queue(path string) *queueTally {
	if t.queues == nil {
		t.queues = map[string]*queueTally{}
	}
	if t.queues[path] == nil {
		t.queues[path] = &queueTally{QueueTrial: results.QueueTrial{Queue: path}}
	}
	return t.queues[path]
}

func (t *tally) countOn(node cluster.NodeID) {
	t.perNode = grow.To(t.perNode, int(node))
	t.perNode[node]++
}

func (t *tally) hold(now time.Duration, change cluster.MB) {
	t.heldTime += float64(t.held) * float64(now-t.heldAt)
	t.held, t.heldAt = t.held+change, now
}

// take moves what a desk has counted into t. The desk goes on counting what its masters hold.
func (t *tally) take(now time.Duration, desk *tally) {
	desk.hold(now, 0)
	t.heldTime += desk.heldTime
	t.work.Grants += desk.work.Grants
	t.work.AllocateCalls += desk.work.AllocateCalls
	t.wait.merge(&desk.wait)
	desk.heldTime, desk.work = 0, results.Work{}
	desk.wait.reset()
}

// mallocs counts the process's heap allocations, which mean something only in real time.
func (w *world) mallocs() uint64 {
	if w.clock == nil {
		return 0
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

func (w *world) openWindow() {
	t := &w.tally
	w.gatherDesks()
	t.hold(w.now, 0)
	t.heldTime = 0
	t.wait.reset()
	t.window = window{w.now, t.work.Grants, w.mallocs()}
}

func (w *world) closeWindow() {
	t := &w.tally
	w.gatherDesks()
	mallocs := w.mallocs() - t.window.mallocs
	t.hold(w.now, 0)
	length, grants := w.now-t.window.at, t.work.Grants-t.window.grants
	t.steady = &results.Steady{
		Window: seconds(length), Grants: grants, GrantsPerSecond: float64(grants) / length.Seconds(),
		Latency: t.wait.quantiles(), Fill: t.heldTime / float64(length) / float64(t.memory),
		AllocsPerGrant: float64(mallocs) / float64(max(1, grants)),
	}
	w.end(results.Done)
}
