package capacity

import (
	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
)

// barrier is a leaf's first active application that has no reservation. A leaf at its limit serves
// nobody from there on, which on a full cluster settles most leaves without a look at their applications.
type barrier struct {
	app   *appView // nil if all have reservations
	key   order.Key
	stale bool
}

func (b *barrier) update(a *appView) {
	switch bars := a.Own.active && !a.Own.reserves; {
	case b.stale:
	case bars && (b.app == nil || !b.key.Less(&a.Own.key)):
		b.app, b.key = a, a.Own.key
	default:
		b.remove(a)
	}
}

func (b *barrier) remove(a *appView) {
	if b.app == a {
		*b = barrier{stale: true}
	}
}

// barred reports whether the first application in a leaf's line is at or behind its barrier.
func barred(leaf *queueView) bool {
	b := &leaf.Own.barrier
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
func (l *line) mattersAtLimit(q *queueView) bool {
	own := &q.Own
	if !own.mattersKnown {
		if own.mattersKnown = true; own.config.Leaf {
			own.matters = own.fair || !barred(q) // fair ordering counts the offers
		} else {
			// By dominant shares, a parent at its own maximum can have children that are below theirs.
			own.matters = l.Calculator == cluster.Dominant || q.Children.FirstOf(l.mattersAtLimit) != nil
		}
	}
	return own.matters
}
