package sim

import (
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/results"
	"allocbench/workloads"
)

// waitLog is the states that one application has waited in, from submission until it is ready.
type waitLog struct {
	state     cluster.Verdict
	since     time.Duration
	spent     waitTotals
	logging   bool
	slot      int // 1 + its index among the tracker's apps
	queued    bool
	limitedBy cluster.Verdict
	// noPreemption says why no room was made for it.
	noPreemption cluster.Verdict
}

type waitTotal struct {
	cluster.Verdict
	total time.Duration
}

// waitTotals holds one total for each cause and scope, in order of first occurrence.
type waitTotals []waitTotal

func (t *waitTotals) add(v cluster.Verdict, d time.Duration) {
	if d <= 0 {
		return
	}
	i := slices.IndexFunc(*t, func(o waitTotal) bool { return o.Cause == v.Cause && o.Scope == v.Scope })
	if i < 0 {
		*t = append(*t, waitTotal{v, d})
		return
	}
	(*t)[i] = waitTotal{v, (*t)[i].total + d}
}

func (t waitTotal) result() results.Wait {
	return results.Wait{Cause: t.Cause, Scope: t.Scope, Seconds: seconds(t.total), Used: t.Used, Limit: t.Limit, Ask: t.Ask}
}

func (t waitTotals) results() (list []results.Wait) {
	for _, total := range t {
		list = append(list, total.result())
	}
	return list
}

// waitTracker asks the scheduler what applications are waiting for. One is asked about whenever it
// acts or is granted something. The rest are asked about after every change if they are few, and
// otherwise at intervals short enough beside the waits; see resolution.
type waitTracker struct {
	on      bool
	apps    []*app // whose state is the scheduler's to give
	pending []*app // to ask about when the current step is over

	changes            uint64
	changedAt, askedAt time.Duration
	stale              bool
}

func (a *app) beginWaits() {
	a.logging, a.since, a.state = a.world.waits.on, a.At, cluster.Verdict{Cause: cluster.Submitting}
}

func (a *app) enter(state cluster.Verdict, at time.Duration) {
	at = max(at, a.since)
	if state.Cause != a.state.Cause || state.Scope != a.state.Scope {
		a.spent.add(a.state, at-a.since)
		a.since = at
	}
	a.state = state
}

func (a *app) endWaits(at time.Duration) {
	if a.logging {
		a.enter(cluster.Verdict{}, min(at, a.readyAt))
		a.logging = false
		a.world.waits.follow(a, false)
	}
}

func (w *world) recheck(a *app) {
	if a.logging && !a.queued {
		a.queued = true
		w.waits.pending = append(w.waits.pending, a)
	}
}

func (t *waitTracker) follow(a *app, follow bool) {
	if follow && a.slot == 0 {
		t.apps = append(t.apps, a)
		a.slot = len(t.apps)
	} else if !follow && a.slot > 0 {
		last := t.apps[len(t.apps)-1]
		t.apps[a.slot-1], last.slot = last, a.slot
		t.apps, a.slot = t.apps[:len(t.apps)-1], 0
	}
}

func (w *world) afterStep() {
	t := &w.waits
	if !t.on {
		return
	}
	for _, a := range t.pending {
		if a.queued = false; !a.logging {
			continue
		}
		var state cluster.Verdict
		switch {
		case a.phase == starting:
			state.Cause = cluster.MasterStart
		case a.acquiredAt != workloads.Never:
			state.Cause = cluster.Launching
		case a.phase == running && a.Requested == 0 && !a.traced:
			a.endWaits(w.now)
			continue
		case a.traced && a.slot > 0 && a.state.Cause != cluster.Uncollected && w.scheduler.Waiting(a.id):
			continue // it was waiting and still is, so the next review will do
		default:
			state = w.scheduler.Diagnose(w.now, a.id)
		}
		a.enter(state, w.now)
		t.follow(a, state.Cause != cluster.MasterStart && state.Cause != cluster.Launching && state.Cause != cluster.NotAsking)
	}
	t.pending = t.pending[:0]
	if changes := w.scheduler.Changes(); changes != t.changes {
		t.changes, t.changedAt, t.stale = changes, w.now, true
	}
}

// reviewWaits asks about every waiting application before time moves on to next, if that is due.
func (w *world) reviewWaits(next time.Duration) {
	t := &w.waits
	if !t.stale || next <= w.now || next-t.askedAt < w.resolution() {
		return
	}
	t.stale, t.askedAt = false, t.changedAt
	for _, a := range t.apps {
		a.enter(w.scheduler.Diagnose(t.changedAt, a.id), t.changedAt)
	}
}

// resolution is how late a change of state may be noticed in an application that it does not touch.
func (w *world) resolution() time.Duration {
	const exactUpTo = 8
	waiting := time.Duration(len(w.waits.apps))
	coarsest := time.Second + waiting*10*time.Millisecond
	switch {
	case w.Trace != nil:
		return coarsest
	case waiting <= exactUpTo:
		return 0
	}
	return min(coarsest, w.waits.changedAt/20_000*waiting)
}

// noteLimit records what holds an application back, when it stops waiting without all it requested.
func (a *app) noteLimit() {
	w := a.world
	if w.scheduler == nil || !a.listed() || a.gaveUp || a.phase == unsubmitted || w.Window > 0 {
		return
	}
	if a.fullAt == workloads.Never && (a.Requested > 0 || !a.started) {
		a.limitedBy = w.scheduler.Diagnose(workloads.Never, a.id)
		a.notePreemption()
	}
}
