package fair

import "allocbench/allocator/cluster"

// Diagnose returns the limit that refuses an ask or, failing that, whose turn it is.
func (v *view) Diagnose(ask *cluster.Ask) cluster.Verdict {
	v.refresh()
	a := appOf(ask.App)
	viewed := v.tree.App(ask.App)
	known := viewed != nil && viewed.Own.in != nil
	// FSAppAttempt.assignContainer tests the AM share first, so its diagnostic names that when both bind.
	if known && v.overMasterLimit(ask) {
		return cluster.Verdict{Cause: cluster.AMLimit, Scope: a.leaf.Path, Used: a.leaf.state.Masters.Used(), Limit: v.masterLimit(a.leaf)}
	}
	for q := a.leaf; q != nil; q = q.parent {
		if usage := &q.state.Usage[0]; !ask.Size.FitsIn(headroomOf(q.state)) {
			return cluster.Verdict{Cause: cluster.QueueMax, Scope: q.Path, Used: usage.Used(), Limit: usage.Limit()}
		}
	}
	switch {
	case !known:
		return cluster.Verdict{Cause: cluster.UpdateTick}
	case len(ask.Prefer) > 0 && v.config.delaysForLocality() && delayOf(ask).allowed != cluster.OffSwitch:
		return cluster.Verdict{Cause: cluster.LocalityDelay}
	}
	if !v.firstKnown {
		v.first, v.firstKnown = v.firstUnder(v.tree.Root, cluster.Unlimited()), true
	}
	if v.first != nil && v.first != viewed {
		return cluster.Verdict{Cause: cluster.BehindOthers}
	}
	return cluster.Verdict{Cause: cluster.AwaitingOffer}
}

// firstUnder returns the application that an empty node would go to.
func (v *view) firstUnder(q *queueView, headroom cluster.Resources) (first *appView) {
	if q.Own.hasMax {
		headroom = headroom.Min(headroomOf(q.Queue))
	}
	if !q.Own.IsParent {
		v.firstIn(q, headroom, cluster.Largest().Memory, func(a *appView) bool {
			if ask := a.NextAsk(); ask != nil && ask.Size.FitsIn(headroom) && !v.overMasterLimit(ask) {
				first = a
			}
			return first != nil
		})
		return first
	}
	for child := q.Children.First(); child != nil && first == nil; child = q.Children.Next() {
		first = v.firstUnder(child, headroom)
	}
	return first
}

// WhyNoPreemption returns why nothing more is killed for an application that waits for a container.
// The cause is empty if something may yet be.
func (p *Policy) WhyNoPreemption(ask *cluster.Ask) cluster.Verdict {
	a, settings := appOf(ask.App), &p.config.Preemption
	leaf, usage, share := a.leaf, a.state.Used(), *a.share.Load()
	// Only whole containers are preempted for, counted by memory.
	lacksOne := func(of cluster.Resources) bool {
		return p.below(leaf, usage, of) && usage.Memory+ask.Size.Memory <= of.Memory
	}
	underMinimum := leaf.MinShareTimeout < noTimeout && leaf.state.Usage[0].Used().Memory < leaf.Min.Memory
	verdict := cluster.Verdict{Scope: leaf.Path, Used: usage, Limit: share, Ask: ask.Size}
	switch {
	case !underMinimum && !lacksOne(share):
		verdict.Cause = cluster.AtFairShare
	case !settings.Enabled:
		verdict.Cause = cluster.PreemptionOff
	case !underMinimum && leaf.FairShareTimeout >= noTimeout:
		verdict.Cause = cluster.NoPreemptionTimeout
	case p.utilization() <= settings.Utilization:
		verdict.Cause, verdict.Scope = cluster.UtilizationGate, p.root.Path
		verdict.Used, verdict.Limit = p.root.state.Usage[0].Used(), p.cluster.Total(0).Scale(float64(settings.Utilization))
	case !underMinimum && !lacksOne(a.entitlement()):
		verdict.Cause, verdict.Limit = cluster.PreemptionThreshold, a.entitlement()
	case a.nextCheck > 0 && !a.foundVictims:
		verdict.Cause = cluster.NoVictim
	}
	return verdict
}
