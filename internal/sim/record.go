package sim

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// record is what one measured application has seen. A time that has not come is Never.
type record struct {
	queue   string
	started bool

	granted, held, killed, launched int
	size                            cluster.MB // of its latest container
	satisfied                       bool       // it has acquired all that it requested, or has ended

	askedAt, firstGrantAt, fullAt time.Duration
	acquiredAt, readyAt, endedAt  time.Duration
	lastReady                     time.Duration

	askTimes askTimes
	inQueue  *queueTally // for an application from a trace

	grantTimes      []time.Duration
	wanted, running series
	jobs            []*workloads.JobProgress
	notes           []string
}

func (a *app) startRecord() {
	a.record = record{
		queue: a.Queue, askedAt: workloads.Never, firstGrantAt: workloads.Never, fullAt: workloads.Never,
		acquiredAt: workloads.Never, readyAt: workloads.Never, endedAt: workloads.Never,
	}
	if a.listed() {
		a.world.tally.listed = append(a.world.tally.listed, a)
	}
}

// listed reports whether the application has a record of its own in the results.
func (a *app) listed() bool { return !a.traced && !a.Background }

func (a *app) placedIn(queue string) {
	if a.queue = queue; a.traced {
		a.inQueue = a.world.tally.queue(queue)
	}
}

func (a *app) masterPlaced() {
	if a.inQueue != nil {
		a.inQueue.appWait.add(a.world.now - a.At)
	}
}

// note records one allocate call that had something in it.
func (a *app) note(now time.Duration, tally *tally, asks []workloads.Ask, released int, reply *workloads.Reply) {
	heldBefore := cluster.MB(a.held) * a.size
	a.held -= released + len(reply.Ended)
	for _, ending := range reply.Ended {
		if ending.Cause != workloads.Completed {
			a.killed++
		}
	}
	// Grants first: they answer earlier asks, whose keys this call may be using again.
	if len(reply.Granted) > 0 {
		a.noteGrants(now, tally, reply.Granted)
	}
	for i := range asks {
		if ask := &asks[i]; ask.Count > 0 {
			a.askedAt = min(a.askedAt, now)
			a.askTimes.set(cluster.AskKey{Priority: ask.Priority, RequestID: ask.RequestID}, now)
		}
	}
	tally.hold(now, cluster.MB(a.held)*a.size-heldBefore)
}

func (a *app) noteGrants(now time.Duration, tally *tally, granted []workloads.Container) {
	keepEach := a.listed() && a.world.Window == 0
	for i := range granted {
		c := &granted[i]
		if askedAt, asked := a.askTimes.get(cluster.AskKey{Priority: c.Priority, RequestID: c.RequestID}); asked {
			tally.wait.add(c.GrantedAt - askedAt)
			if a.inQueue != nil {
				a.inQueue.wait.add(c.GrantedAt - askedAt)
			}
		}
		if keepEach {
			a.grantTimes = append(a.grantTimes, c.GrantedAt)
			tally.countOn(c.Node)
		}
	}
	if a.granted == 0 {
		a.firstGrantAt = granted[0].GrantedAt
	}
	if short := a.Requested - (a.granted - a.killed); a.fullAt == workloads.Never && a.Requested > 0 && short <= len(granted) {
		a.fullAt, a.acquiredAt = 0, now
		for _, c := range granted[:max(1, short)] {
			a.fullAt = max(a.fullAt, c.GrantedAt)
		}
		a.satisfy()
	}
	a.granted += len(granted)
	a.held += len(granted)
	a.size = granted[0].Size.Memory
	tally.work.Grants += int64(len(granted))
}

func (a *app) noteLaunch(readyAt time.Duration) {
	a.launched++
	if a.readyAt == workloads.Never {
		a.lastReady = max(a.lastReady, readyAt)
		if a.acquiredAt != workloads.Never && a.launched-a.killed >= a.Requested {
			a.readyAt = a.lastReady
		}
	}
}

func (a *app) satisfy() {
	if !a.satisfied {
		a.satisfied = true
		a.world.stalls.unmet--
	}
}

// fileUnderQueue adds an application from a trace to its queue's totals. Nothing else is kept of it.
func (a *app) fileUnderQueue() {
	if !a.traced {
		return
	}
	q := a.inQueue
	if q == nil {
		q = a.world.tally.queue(a.queue)
	}
	q.Apps++
	q.Containers += int64(a.granted)
	q.Killed += int64(a.killed)
	if !a.finished || a.gaveUp {
		q.Unfinished++
	}
	for _, spent := range a.spent {
		q.waits.add(spent.Verdict, spent.total)
	}
}
