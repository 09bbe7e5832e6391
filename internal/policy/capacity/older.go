package capacity

import (
	"allocbench/allocator"
	"allocbench/allocator/cluster"
)

// This file holds the tests in which releases before 3.4 differ. See [releases.OlderCapacity].

// guaranteeForLimits is the guarantee that the limits on users and on masters start from.
func (c *Config) guaranteeForLimits(s *partitionLayout, q *queueLayout) cluster.Resources {
	if c.Rules.RoundsGuaranteeUp {
		return c.scaleUp(s.Total, q.AbsoluteCapacity)
	}
	return q.Guarantee
}

// masterBasis returns what a leaf's limit on masters is a fraction of: its guarantee, or its cached limit if that is larger.
func (p *Policy) masterBasis(q *queue, partition cluster.Partition) cluster.Resources {
	s := &p.layout.Load().partitions[partition]
	guarantee, limit := p.config.guaranteeForLimits(s, &s.queues[q.state.Index]), p.cachedLimit(q)
	if partition == 0 && s.within(guarantee, limit, p.config.Rules.MasterBasisByShare) {
		return limit
	}
	return guarantee
}

func (p *Policy) mastersFit(used, limit cluster.Resources) bool {
	return p.layout.Load().partitions[0].within(used, limit, p.config.Rules.MastersByShare)
}

// within reports whether an amount is within a limit in every resource or, if byShare, in the calculator's order.
func (s *partitionLayout) within(amount, limit cluster.Resources, byShare bool) bool {
	return s.Fits(amount, limit) || byShare && s.whole.Compare(amount, limit) <= 0
}

// mayTry reports whether a node is large enough for an ask to take or reserve it.
func (pv *partitionView) mayTry(ask *cluster.Ask, node *cluster.Node) bool {
	return node.CouldHold(ask.Size) || pv.config.Rules.NodeSizeByShare && pv.whole.Compare(ask.Size, node.Size) <= 0
}

// swaps reports whether a reservation in this partition counts as room that its application could move.
func (pv *partitionView) swaps() bool {
	return pv.config.ReservationsContinueLooking && (pv.partition == 0 || !pv.config.Rules.NoSwapUnderLabels)
}

// continueAfterRevisit reports whether a pass goes on after it has fulfilled or dropped a reservation.
func (v *view) continueAfterRevisit(pass *allocator.Pass, p *cluster.Proposal) bool {
	switch rules := &v.config.Rules; {
	case v.config.MultiNode && rules.ReservationStopsOthers:
		return v.mayGrantMore(pass, p)
	case v.config.MultiNode, rules.GoesOnAfterRevisit:
		return uncount(pass, p)
	}
	return false
}

// multiNodeSteps says whether a multi-node attempt looks at the partition's reservations, and whether it then places anything new.
func (pv *partitionView) multiNodeSteps() (revisits, places bool) {
	switch usage, rules := pv.tree.Root.Own.usage, &pv.config.Rules; {
	case rules.RevisitsWhenFull:
		full := pv.revisited > 0 || pv.Share(usage.Used()) >= 1
		return full, !full
	case rules.ReservationStopsOthers:
		pv.revisited = 0 // there is never more than one
		return !pv.tree.Empty(), usage.Reserved.Used().IsZero()
	}
	return true, true
}
