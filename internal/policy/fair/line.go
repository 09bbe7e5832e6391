package fair

import (
	"math"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
)

type (
	lineQueue = order.Queue[queueNotes, appNotes]
	lineApp   = order.App[queueNotes, appNotes]
)

// queueNotes is what one view keeps on a queue, so that it can pass over a leaf, or over all of a
// leaf's waiting masters, without looking at each application.
type queueNotes struct {
	*queue
	tasks, masters wants
	// starting holds the applications that wait for their masters. In the leaf's own order they
	// come after all others, whatever their keys.
	starting order.Heap[order.App[queueNotes, appNotes]]
}

// wants sums up the asks of a set of applications.
type wants struct {
	sizes order.Heap[order.App[queueNotes, appNotes]] // by their smallest ask
	eager int                                         // how many care for a node even if it has no room
}

type appNotes struct {
	*app
	key      order.Key
	in       *wants // nil unless it is in line
	smallest cluster.MB
	eager    bool

	bySize, byKey order.Item[order.App[queueNotes, appNotes]]
}

// NewQueue implements [order.Rules].
func (v *view) NewQueue(q *lineQueue) { q.Own.queue = queueOf(q.Queue) }

// QueueKey implements [order.Rules].
func (v *view) QueueKey(q *lineQueue) order.Key { return v.queueKey(q.Own.queue) }

// AppKey implements [order.Rules]. An application whose demand at the last tick equals its usage is
// not in line, whatever it has asked for since.
func (v *view) AppKey(a *lineApp) (order.Key, bool) {
	notes, leaf := &a.Own, &a.Leaf.Own
	if notes.app == nil {
		notes.app, notes.bySize.Value, notes.byKey.Value = appOf(a.App), a, a
	}
	usage, demand := a.Used(), *notes.demand.Load()
	in, smallest, eager := &leaf.tasks, allocator.AlwaysOffer, false
	for _, ask := range a.Asks() {
		if ask.Pending() > 0 {
			smallest = min(smallest, ask.Size.Memory)
			eager = eager || v.cares(notes.app, ask, usage)
			if ask.Master {
				in = &leaf.masters
			}
		}
	}
	if smallest == allocator.AlwaysOffer || usage == demand || !a.Active() {
		v.AppLeft(a)
		return order.Key{}, false
	}
	if notes.in != in || notes.smallest != smallest || notes.eager != eager {
		v.AppLeft(a)
		notes.in, notes.smallest, notes.eager = in, smallest, eager
		in.sizes.Set(&notes.bySize, order.Key{First: float64(smallest), Tie: int64(a.ID)})
		if eager {
			in.eager++
		}
	}
	notes.key = v.appKey(notes.app, usage, demand)
	if in == &leaf.masters {
		leaf.starting.Set(&notes.byKey, notes.key)
		return order.Key{First: math.Inf(1), Tie: int64(a.ID)}, true
	}
	return notes.key, true
}

// AppLeft implements [order.Rules].
func (v *view) AppLeft(a *lineApp) {
	if notes := &a.Own; notes.in != nil {
		if notes.eager {
			notes.in.eager--
		}
		notes.in.sizes.Remove(&notes.bySize)
		a.Leaf.Own.starting.Remove(&notes.byKey)
		notes.in = nil
	}
}

// cares reports whether the offer of a node without room could matter to an ask.
func (v *view) cares(a *app, ask *cluster.Ask, usage cluster.Resources) bool {
	if len(ask.Prefer) > 0 {
		return v.config.delaysForLocality() || v.mayReserve(a, ask, usage)
	}
	return v.mayReserve(a, ask, usage) && v.underReservationLimit(a, nil)
}

// need returns the least room that any of the wants could use, if they may grow by headroom.
func (w *wants) need(headroom, minimum cluster.Resources) cluster.MB {
	first := w.sizes.First()
	if first == nil {
		return allocator.AlwaysOffer
	}
	if minimum.Memory = first.Own.smallest; !minimum.FitsIn(headroom) {
		return allocator.AlwaysOffer
	}
	if w.eager > 0 {
		return 0
	}
	return first.Own.smallest
}

// needs returns the least room that a leaf's running and its starting applications could use.
func (v *view) needs(leaf *lineQueue, headroom cluster.Resources) (tasks, masters cluster.MB) {
	least := v.config.Minimum.Min(leaf.Own.MaxContainer)
	tasks, masters = leaf.Own.tasks.need(headroom, least), allocator.AlwaysOffer
	if leaf.Own.starting.Len() > 0 {
		masters = leaf.Own.masters.need(headroom.Min(v.masterLimit(leaf.Own.queue).Sub(leaf.Masters.Used())), least)
	}
	return tasks, masters
}

// LeastUsefulSize implements [allocator.View].
func (v *view) LeastUsefulSize() cluster.MB {
	if v.refresh(); !v.needKnown {
		v.need, v.needKnown = v.needUnder(v.tree.Root, cluster.Unlimited()), true
	}
	return v.need
}

func (v *view) needUnder(q *lineQueue, headroom cluster.Resources) cluster.MB {
	if q.Own.hasMax {
		headroom = headroom.Min(headroomOf(q.Queue))
	}
	if !q.Own.IsParent {
		tasks, masters := v.needs(q, headroom)
		return min(tasks, masters)
	}
	need := allocator.AlwaysOffer
	for child := q.Children.First(); child != nil; child = q.Children.Next() {
		if need = min(need, v.needUnder(child, headroom)); need == 0 {
			break
		}
	}
	return need
}

func headroomOf(q *cluster.Queue) cluster.Resources {
	return q.Usage[0].Limit().Sub(q.Usage[0].Used())
}

// firstIn offers a leaf's applications to try, in order, until it returns true. It leaves out any
// that could not use room.
func (v *view) firstIn(leaf *lineQueue, headroom cluster.Resources, room cluster.MB, try func(*lineApp) bool) bool {
	var running, starting *lineApp
	notes := &leaf.Own
	tasks, masters := v.needs(leaf, headroom)
	if tasks <= room || v.books.NoSkipping {
		running = leaf.Apps.First()
	}
	if masters <= room || v.books.NoSkipping {
		starting = notes.starting.First()
	}
	for {
		if running != nil && running.Own.in == &notes.masters {
			running = nil
		}
		switch {
		case starting != nil && (running == nil || starting.Own.key.Less(&running.Own.key)):
			if try(starting) {
				return true
			}
			starting = notes.starting.Next()
		case running != nil:
			if try(running) {
				return true
			}
			running = leaf.Apps.Next()
		default:
			return false
		}
	}
}
