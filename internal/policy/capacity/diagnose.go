package capacity

import "allocbench/allocator/cluster"

func (v *view) Diagnose(ask *cluster.Ask) cluster.Verdict {
	v.refresh()
	l := v.lines[ask.Partition]
	app := l.tree.App(ask.App)
	reserved := app.Reserved(l.partition)
	var swapped cluster.Resources
	if l.reservationToSwap(ask, ask.Size) != nil {
		swapped = ask.Size
	}
	for q := app.Leaf; q.Above != nil; q = q.Above {
		used, limit := q.Own.meter.Used().Sub(swapped), q.Own.Maximum
		if !l.Fits(used.Add(ask.Size), limit) && !l.Fits(l.Total, limit) {
			return cluster.Verdict{Cause: cluster.QueueMax, Scope: q.Path, Used: used, Limit: limit}
		}
	}
	if excess, allowed := l.userExcess(app); !allowed || !excess.IsZero() && reserved.IsZero() {
		return cluster.Verdict{Cause: cluster.UserLimit, Scope: app.Leaf.Path, Used: app.Own.user.meter.Used(), Limit: l.userLimit(app)}
	}
	if !l.firstKnown {
		l.first, l.firstKnown = nil, true
		l.walk(nil, nil)
	}
	switch {
	case l.first != nil && l.first.App != ask.App:
		return cluster.Verdict{Cause: cluster.BehindOthers}
	case len(ask.Prefer) > 0 && (ask.Strict || !l.waitedOut(ask, int(ask.Missed.Load())+1, len(v.policy.books.Nodes()))):
		return cluster.Verdict{Cause: cluster.LocalityDelay}
	case l.config.MultiNode && !app.Leaf.Own.config.NodeSorting.LeastAllocated && !l.firstNodeTakes(ask):
		return cluster.Verdict{Cause: cluster.FirstNodeOnly, Scope: app.Leaf.Path}
	case l.first == nil && app.Proposed == 0 && !reserved.IsZero():
		return cluster.Verdict{Cause: cluster.NodeFit} // its own reservations have taken the headroom
	case l.first == nil && app.Proposed == 0:
		// No limit of its own binds, so others hold, have reserved or are promised what is left.
		return cluster.Verdict{Cause: cluster.BehindOthers}
	}
	return cluster.Verdict{Cause: cluster.AwaitingOffer}
}

// firstInLine ends a walk without a node at the first ask that a node with room would go to.
func (l *line) firstInLine(ask *cluster.Ask, shortfall cluster.Resources) outcome {
	if l.isShort(shortfall) && l.reservationToSwap(ask, shortfall) == nil {
		return passed
	}
	l.first = ask
	return placed
}

func (l *line) firstNodeTakes(ask *cluster.Ask) bool {
	for _, node := range l.policy.books.Nodes() {
		if node.Partition == l.partition && node.Heard() {
			return node.Takes(ask)
		}
	}
	return false
}
