package capacity

import (
	"slices"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
)

// attempt is the state of one walk down the queue tree.
type attempt struct {
	// node is the one offered. If nil, the walk only finds the ask that is first in line.
	node        *cluster.Node
	proposal    *cluster.Proposal
	need        cluster.MB // the least room with which some ask that was passed over might fare better
	now, lapses time.Duration
	toPark      []*queueView // leaves that refuse everyone for reasons of their own
}

// outcome is what came of offering a node to a queue, an application or an ask.
type outcome uint8

const (
	placed  outcome = iota
	nextAsk         // try the application's next ask
	passed          // try the next application, or the next queue
	blocked         // the ask is larger than the queue's headroom: its whole leaf yields
)

func (v *view) Propose(now time.Duration, node *cluster.Node, p *cluster.Proposal) {
	v.refresh()
	l := v.lines[node.Partition]
	l.attempt.now = now
	switch r := node.Reservation(); {
	case v.config.MultiNode:
		l.proposeAnywhere(node, p)
	case r != nil:
		l.revisit(r, p)
	case !l.tree.Empty() && v.config.Minimum.FitsIn(node.Free()):
		l.offer(node, p)
	}
	if p.Action != cluster.Nothing {
		// Even before it is committed, a proposal can take an application that blocks its leaf out of the way.
		l.need = 1
	}
}

func (l *line) offer(node *cluster.Node, p *cluster.Proposal) {
	if l.walk(node, p) != placed {
		l.need, l.lapses = l.attempt.need, l.attempt.lapses
	}
}

func (l *line) walk(node *cluster.Node, p *cluster.Proposal) outcome {
	a := &l.attempt
	a.node, a.proposal, a.need, a.lapses = node, p, allocator.AlwaysOffer, allocator.Never
	if node == nil {
		a.now = allocator.Never // nothing remembered about renewals applies
	}
	result, _ := l.offerQueue(l.tree.Root, l.Total, l.tree.Root.Own.meter.Used())
	for _, leaf := range a.toPark {
		l.tree.Park(leaf)
	}
	a.toPark = a.toPark[:0]
	return result
}

// offerQueue tries a queue that holds used and that its parent allows limit. If the outcome is
// blocked, it also returns the headroom to withhold from the queue's siblings.
func (l *line) offerQueue(q *queueView, limit, used cluster.Resources) (outcome, cluster.Resources) {
	if q.Own.config.Leaf {
		return l.offerLeaf(q, limit, used)
	}
	limit = l.whole.Smaller(q.Own.Maximum, limit)
	if l.whole.Compare(used, limit) >= 0 && !l.belowWithout(q.Usage[0].Reserved.Used(), used, limit) {
		return passed, cluster.Resources{}
	}
	result, withheld := passed, cluster.Resources{}
	child := q.Children.First()
	if l.skips && l.Fits(limit, used) { // every child is at its limit
		child = q.Children.FirstOf(l.mattersAtLimit)
	}
	for ; child != nil; child = q.Children.Next() {
		childUsed := child.Own.meter.Used()
		childLimit := l.policy.childLimit(limit.Sub(withheld).Sub(used), childUsed)
		switch childResult, headroom := l.offerQueue(child, childLimit, childUsed); childResult {
		case placed:
			return placed, withheld
		case blocked:
			result, withheld = blocked, withheld.Add(l.whole.Larger(headroom, cluster.Resources{}))
		}
	}
	return result, withheld
}

// belowWithout reports whether a queue that is at its limit would be below it without reservations
// that it could give up for a node with room.
func (l *line) belowWithout(reserved, used, limit cluster.Resources) bool {
	return l.config.ReservationsContinueLooking && !reserved.IsZero() && l.whole.Compare(used.Sub(reserved), limit) < 0
}

func (l *line) offerLeaf(q *queueView, allowed, used cluster.Resources) (outcome, cluster.Resources) {
	limit := l.whole.Smaller(q.Own.Maximum, allowed)
	atLimit, headroom := l.whole.Compare(used, limit) >= 0, limit.Sub(used)
	offering := l.attempt.node != nil
	if offering && q.Own.fair {
		l.walks[q.Index]++
	}
	notes := offering && !atLimit && q.Own.activeApps > 0
	if notes && l.partition == 0 {
		q.Own.lastOffer.note(limit)
	} else if notes && !l.waitsInEarlierPartition(q) {
		q.Own.lastOffer.note(allowed)
	}
	if atLimit && l.skips && limit != q.Own.Maximum && barred(q) {
		return passed, headroom
	}
	triedAny := false
	for app := q.Apps.First(); app != nil && app.Own.active; app = q.Apps.Next() {
		if atLimit && !l.maySwapAtLimit(app, used, limit) {
			if !triedAny && limit == q.Own.Maximum {
				break
			}
			return passed, headroom
		}
		excess, within := l.userExcess(app)
		if !within || app.Pending(l.partition) <= app.Proposed {
			continue
		}
		triedAny = true
		if result := l.offerApp(app, headroom, app.Reserved(l.partition), excess); result != passed {
			return result, headroom
		}
	}
	// A leaf that refuses everyone under its user limit stays in the order, because each offer updates
	// its cached limit. One at its own maximum, or with no active application, takes nothing from offers.
	if !triedAny && offering && l.skips && (q.Own.activeApps == 0 || atLimit && limit == q.Own.Maximum) {
		l.attempt.toPark = append(l.attempt.toPark, q)
	}
	return passed, headroom
}

// maySwapAtLimit reports whether a leaf at its limit gets as far as an application. It stops at the
// first one whose reservations would not take it below the limit, even if that one asks for nothing.
// Hadoop counts only reservations in the default partition here.
func (l *line) maySwapAtLimit(app *appView, used, limit cluster.Resources) bool {
	if !l.belowWithout(app.Reserved(0), used, limit) {
		return false
	}
	return !slices.ContainsFunc(app.Leaf.Own.apps, func(other *appView) bool {
		return other.Own.active && other.Own.key.Less(&app.Own.key) && !l.belowWithout(other.Reserved(0), used, limit)
	})
}

// offerApp tries an application's asks in order. Excess is how far its user is over the limit.
func (l *line) offerApp(app *appView, headroom, reserved, excess cluster.Resources) outcome {
	if !l.config.ReservationsContinueLooking {
		reserved = cluster.Resources{}
	}
	for _, ask := range openAsks(app) {
		if ask.Partition != l.partition || ask.Pending() == 0 {
			continue
		}
		if !l.config.ReservationsContinueLooking && !l.mayHoldMore(ask) {
			continue
		}
		if !l.Fits(ask.Size, headroom.Add(reserved)) {
			return blocked
		}
		var result outcome
		switch shortfall := l.whole.Larger(ask.Size.Sub(headroom), excess); {
		case l.attempt.node == nil:
			result = l.firstInLine(ask, shortfall)
		case l.config.MultiNode:
			result = l.offerAnywhere(ask, shortfall)
		default:
			result = l.offerAsk(ask, l.attempt.node, shortfall)
		}
		if result == placed && l.attempt.node != nil {
			l.restartDelay(l.attempt.proposal)
		}
		if result != nextAsk {
			return result
		}
	}
	return passed
}
