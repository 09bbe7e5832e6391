package sim

import (
	"time"

	"allocbench/internal/grow"
	"allocbench/internal/sim/meter"
	"allocbench/workloads"
)

// appRecord is what one measured application has seen. A time that has not come is Never.
type appRecord struct {
	meter.App
	queue     string
	inQueue   *queueTotals // for an application from a trace
	started   bool
	satisfied bool // it has acquired all that it requested, or has ended

	launched                    int
	readyAt, lastReady, endedAt time.Duration

	grantTimes      []time.Duration
	wanted, running series
	jobs            []*workloads.JobProgress
	notes           []string
}

func (a *app) startRecord() {
	a.appRecord = appRecord{App: meter.NewApp(&a.Submission), queue: a.Queue, readyAt: workloads.Never, endedAt: workloads.Never}
	if a.listed() {
		a.sim.totals.listed = append(a.sim.totals.listed, a)
	}
}

// listed reports whether the application has a record of its own in the results.
func (a *app) listed() bool { return !a.traced && !a.Background }

func (a *app) placedIn(queue string) {
	if a.queue = queue; a.traced {
		a.inQueue = a.sim.totals.queue(queue)
		a.QueueWait = &a.inQueue.wait
	}
}

func (a *app) masterPlaced() {
	if a.inQueue != nil {
		a.inQueue.appWait.Add(a.sim.now - a.At)
	}
}

// noteCall records one allocate call that had something in it.
func (a *app) noteCall(asks []workloads.Ask, released int, reply *workloads.Reply) {
	s := a.sim
	if a.Count(s.now, &s.totals.Totals, asks, released, reply); a.FullAt != workloads.Never {
		a.satisfy()
	}
	if a.listed() && s.Window == 0 {
		for _, c := range reply.Granted {
			a.grantTimes = append(a.grantTimes, c.GrantedAt)
			s.totals.perNode = grow.To(s.totals.perNode, int(c.Node))
			s.totals.perNode[c.Node]++
		}
	}
}

func (a *app) noteLaunch(readyAt time.Duration) {
	a.launched++
	if a.readyAt == workloads.Never {
		a.lastReady = max(a.lastReady, readyAt)
		if a.AcquiredAt != workloads.Never && a.launched-a.Killed >= a.Requested {
			a.readyAt = a.lastReady
		}
	}
}

func (a *app) satisfy() {
	if !a.satisfied {
		a.satisfied = true
		a.sim.stalls.unmet--
	}
}

// fileUnderQueue adds an application from a trace to its queue's totals. Nothing else is kept of it.
func (a *app) fileUnderQueue() {
	if !a.traced {
		return
	}
	q := a.inQueue
	if q == nil {
		q = a.sim.totals.queue(a.queue)
	}
	q.Apps++
	q.Containers += int64(a.Granted)
	q.Killed += int64(a.Killed)
	if !a.finished || a.gaveUp {
		q.Unfinished++
	}
	for _, spent := range a.spent {
		q.waits.add(spent.Verdict, spent.total)
	}
}
