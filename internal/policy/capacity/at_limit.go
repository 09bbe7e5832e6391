package capacity

import (
	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
)

// firstUnreserved is a leaf's first active application that has no reservation. A leaf at its limit serves
// nobody from there on, which on a full cluster settles most leaves without a look at their applications.
type firstUnreserved struct {
	app   *appView // nil if all have reservations
	key   order.Key
	stale bool
}

func (b *firstUnreserved) update(a *appView) {
	switch unreserved := a.Own.active && !a.Own.reserves; {
	case b.stale:
	case unreserved && (b.app == nil || !b.key.Less(&a.Own.key)):
		b.app, b.key = a, a.Own.key
	default:
		b.remove(a)
	}
}

func (b *firstUnreserved) remove(a *appView) {
	if b.app == a {
		*b = firstUnreserved{stale: true}
	}
}

// refusesAtLimit reports whether the first application in a leaf's order is at or behind its firstUnreserved.
func refusesAtLimit(leaf *queueView) bool {
	b := &leaf.Own.firstUnreserved
	if b.stale {
		b.stale = false
		for _, a := range leaf.Own.apps {
			b.update(a)
		}
	}
	return b.app != nil && leaf.Apps.Len() > 0 && !leaf.Apps.FirstKey().Less(&b.key)
}

// mattersAtLimit reports whether an offer to a queue that its parent allows nothing more could have
// any effect. The answer stands until the queue's key is next worked out.
func (pv *partitionView) mattersAtLimit(q *queueView) bool {
	own := &q.Own
	if !own.mattersKnown {
		if own.mattersKnown = true; own.config.Leaf {
			own.matters = own.fair || !refusesAtLimit(q) // fair ordering counts the offers
		} else {
			// By dominant shares, a parent at its own maximum can have children that are below theirs.
			own.matters = pv.Calculator == cluster.Dominant || q.Children.FirstOf(pv.mattersAtLimit) != nil
		}
	}
	return own.matters
}
