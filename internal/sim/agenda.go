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
	promptStage                 // heartbeats sent because a container ended, by node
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

// entry is something on the agenda. It is embedded in what it belongs to, and can be moved.
type entry struct {
	moment
	item  order.Item[entry]
	timer int64 // the ID of the timer that is set for it, or 0
	owner interface{ due() }
}

// action is a one-off entry's owner.
type action func()

func (a action) due() { a() }

// agenda keeps the many timers, most of them far off, apart from the few other entries.
type agenda struct {
	timers timers
	others order.Heap[entry]
}

// set puts an entry at a moment of any stage but timerStage.
func (a *agenda) set(e *entry, m moment) {
	e.moment, e.item.Value, e.timer = m, e, 0
	if m.at >= workloads.Never {
		a.cancel(e)
		return
	}
	a.others.Set(&e.item, order.Key{First: float64(m.at), Second: float64(m.stage), Tie: m.id})
}

func (a *agenda) setTimer(e *entry, at time.Duration) {
	a.cancel(e)
	a.timers.made++
	if e.moment = (moment{at, timerStage, a.timers.made}); at < workloads.Never {
		e.timer = e.id
		a.timers.add(e)
	}
}

func (a *agenda) at(at time.Duration, do func()) { a.setTimer(&entry{owner: action(do)}, at) }

func (a *agenda) cancel(e *entry) {
	e.timer = 0
	a.others.Remove(&e.item)
}

// first returns the earliest entry, or nil.
func (a *agenda) first() *entry {
	timer, other := a.timers.first(), a.others.First()
	if timer == nil || (other != nil && other.before(timer.moment)) {
		return other
	}
	return timer
}
