package capacity

import "allocbench/allocator/cluster"

func (v *view) Diagnose(ask *cluster.Ask) cluster.Verdict {
	v.refresh()
	pv := v.byPartition[ask.Partition]
	app := pv.tree.App(ask.App)
	reserved := app.Reserved(pv.partition)
	var swapped cluster.Resources
	if pv.reservationToSwap(ask, ask.Size) != nil {
		swapped = ask.Size
	}
	for q := app.Leaf; q.Above != nil; q = q.Above {
		used, limit := q.Own.usage.Used().Sub(swapped), q.Own.Maximum
		if !pv.Fits(used.Add(ask.Size), limit) && !pv.Fits(pv.Total, limit) {
			return cluster.Verdict{Cause: cluster.QueueMax, Scope: q.Path, Used: used, Limit: limit}
		}
	}
	if excess, allowed := pv.userExcess(app); !allowed || !excess.IsZero() && reserved.IsZero() {
		return cluster.Verdict{Cause: cluster.UserLimit, Scope: app.Leaf.Path, Used: app.Own.user.usage.Used(), Limit: pv.userLimit(app)}
	}
	if !pv.firstKnown {
		pv.first, pv.firstKnown = nil, true
		pv.walk(nil, nil)
	}
	switch {
	case pv.first != nil && pv.first.App != ask.App:
		return cluster.Verdict{Cause: cluster.BehindOthers}
	case len(ask.Prefer) > 0 && (ask.Strict || !pv.waitedOut(ask, int(ask.Missed.Load())+1, len(v.policy.cluster.Nodes()))):
		return cluster.Verdict{Cause: cluster.LocalityDelay}
	case pv.config.MultiNode && !app.Leaf.Own.config.NodeSorting.LeastAllocated && !pv.firstNodeTakes(ask):
		return cluster.Verdict{Cause: cluster.FirstNodeOnly, Scope: app.Leaf.Path}
	case pv.first == nil && app.Proposed == 0 && !reserved.IsZero():
		return cluster.Verdict{Cause: cluster.NodeFit} // its own reservations have taken the headroom
	case pv.first == nil && app.Proposed == 0:
		// No limit of its own binds, so others hold, have reserved or are promised what is left.
		return cluster.Verdict{Cause: cluster.BehindOthers}
	}
	return cluster.Verdict{Cause: cluster.AwaitingOffer}
}

// noteFirst ends a walk without a node at the first ask that a node with room would go to.
func (pv *partitionView) noteFirst(ask *cluster.Ask, shortfall cluster.Resources) outcome {
	if pv.isShort(shortfall) && pv.reservationToSwap(ask, shortfall) == nil {
		return passed
	}
	pv.first = ask
	return placed
}

func (pv *partitionView) firstNodeTakes(ask *cluster.Ask) bool {
	for _, node := range pv.policy.cluster.Nodes() {
		if node.Partition == pv.partition && node.Heard() {
			return node.Takes(ask)
		}
	}
	return false
}
