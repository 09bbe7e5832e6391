package sim

import (
	"slices"
	"sync"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// Desk runs masters on a worker's goroutine, so that a container is granted, collected and released
// on one core. The world seats each master at the desk of its turf, and leaves it alone from then on.
type Desk struct {
	// mutex is held while the masters run. The world takes it to seat one and to read the tally.
	mutex  sync.Mutex
	guests []*guest
	reply  workloads.Reply
	now    time.Duration
	tally  tally
	_      [64]byte // the next desk belongs to another core
}

// guest is a master at a desk, and its [workloads.Line].
type guest struct {
	*app
	desk   *Desk
	caller workloads.Caller
	loan   Loan
}

// SuitsDesks reports whether the world can do without its masters once they have started: they only
// call Allocate, and no event touches their containers.
func (p *Input) SuitsDesks() bool {
	doesMore := func(a workloads.Application) bool {
		_, onlyCalls := a.(workloads.Caller)
		return !onlyCalls
	}
	return p.Window > 0 && p.Trace == nil && len(p.Events) == 0 && !slices.ContainsFunc(p.Apps, doesMore)
}

func (w *world) seat(a *app) {
	a.satisfy() // now, since that writes to the world
	loan := w.scheduler.Lend(a.id)
	d := w.Desks[loan.Turf()]
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.guests = append(d.guests, &guest{a, d, a.application.(workloads.Caller), loan})
}

// Serve gives each master a turn, and returns how many there are.
func (d *Desk) Serve(clock *WallClock) int {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, g := range d.guests {
		d.now = clock.Now()
		g.caller.Call(d.now, g)
	}
	return len(d.guests)
}

// Allocate implements [workloads.Line].
func (g *guest) Allocate(asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	d, reply := g.desk, &g.desk.reply
	reply.Granted, reply.Ended = reply.Granted[:0], reply.Ended[:0]
	d.tally.work.AllocateCalls++
	if err := g.loan.Allocate(asks, release, reply); err != nil {
		g.world.Post(func(time.Duration) error { return err })
	} else if !g.Background {
		g.note(d.now, &d.tally, asks, len(release), reply)
	}
	return reply
}

// gatherDesks moves what the desks have counted to the world's tally. If the trial is over, it also
// takes the masters back.
func (w *world) gatherDesks() {
	for _, d := range w.Desks {
		d.mutex.Lock()
		w.tally.take(w.now, &d.tally)
		if w.outcome != "" {
			d.guests = nil
		}
		d.mutex.Unlock()
	}
}
