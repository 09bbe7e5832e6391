package sim

import (
	"time"

	"allocbench/allocator/order"
	"allocbench/workloads"
)

// stage orders what happens at one instant. A fixed order, rather than the order of scheduling, is
// what lets a step be skipped without moving any other.
type stage uint8

const (
	timerStage     stage = iota // submissions, container ends and timed events, as scheduled
	masterStage                 // by application
	outOfBandStage              // heartbeats sent because a container ended, by node
	heartbeatStage              // by node
	schedulerStage
	stallStage
)

// moment is a point in the trial's total order.
type moment struct {
	at    time.Duration
	stage stage
	id    int64
}

var never = moment{at: workloads.Never, stage: stallStage}

func (m moment) before(o moment) bool {
	if m.at != o.at {
		return m.at < o.at
	}
	return m.stage < o.stage || (m.stage == o.stage && m.id < o.id)
}

// occurred counts the k >= 1 for which a step at m.at + k*period is not after the cursor.
func (m moment) occurred(period time.Duration, cursor moment) int64 {
	k := (cursor.at - m.at) / period
	if m.at += k * period; cursor.before(m) {
		k--
	}
	return max(0, int64(k))
}

// entry is something in the event queue. It is embedded in what it belongs to, and can be moved.
type entry struct {
	moment
	item  order.Item[entry]
	timer int64 // the ID of the timer that is set for it, or 0
	owner interface{ due() }
}

// action is a one-off entry's owner.
type action func()

func (a action) due() { a() }

// eventQueue keeps the many timers, most of them far off, apart from the few other entries.
type eventQueue struct {
	timers timers
	others order.Heap[entry]
}

// set puts an entry at a moment of any stage but timerStage.
func (q *eventQueue) set(e *entry, m moment) {
	e.moment, e.item.Value, e.timer = m, e, 0
	if m.at >= workloads.Never {
		q.cancel(e)
		return
	}
	q.others.Set(&e.item, order.Key{First: float64(m.at), Second: float64(m.stage), Tie: m.id})
}

func (q *eventQueue) setTimer(e *entry, at time.Duration) {
	q.cancel(e)
	q.timers.made++
	if e.moment = (moment{at, timerStage, q.timers.made}); at < workloads.Never {
		e.timer = e.id
		q.timers.add(e)
	}
}

func (q *eventQueue) at(at time.Duration, do func()) { q.setTimer(&entry{owner: action(do)}, at) }

func (q *eventQueue) cancel(e *entry) {
	e.timer = 0
	q.others.Remove(&e.item)
}

// first returns the earliest entry, or nil.
func (q *eventQueue) first() *entry {
	timer, other := q.timers.first(), q.others.First()
	if timer == nil || (other != nil && other.before(timer.moment)) {
		return other
	}
	return timer
}
