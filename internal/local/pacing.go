package local

import (
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/grow"
	"allocbench/internal/sim"
	"allocbench/workloads"
)

// masterPoll is how often, in real time, the books are checked for masters that can start.
const masterPoll = time.Millisecond

// pacing is the scheduler's side of taking turns with the world, and of skipping.
type pacing struct {
	pacer      sim.Pacer
	pace       allocator.Pace
	prospects  *allocator.CandidateNodes
	lapsing    allocator.Expiring  // the shared view, if it is one
	turns      []allocator.Skipper // the simulated workers
	turn       int                 // whose step Next last found; -1 for the control goroutine's own
	reached    time.Duration       // how far the workers have caught up
	changed    []*cluster.Node
	isChanged  []bool // by node
	changes    uint64
	heartbeats int64
}

// unskippable makes a Skipper of a worker that has to be stepped every time it asks.
type unskippable struct {
	allocator.Worker
	wake time.Duration
}

func takingTurns(worker allocator.Worker) allocator.Skipper {
	if skipper, ok := worker.(allocator.Skipper); ok {
		return skipper
	}
	return &unskippable{Worker: worker}
}

func (s *unskippable) Step(now time.Duration) time.Duration {
	s.wake = max(s.Worker.Step(now), now+1) // virtual time has to pass
	return s.wake
}

func (s *unskippable) Next() time.Duration   { return s.wake }
func (s *unskippable) CatchUp(time.Duration) {}

// Pace implements [sim.Scheduler].
func (rm *ResourceManager) Pace(pacer sim.Pacer) {
	rm.pacer = pacer
	if rm.pace == allocator.OnHeartbeats {
		rm.books.Offers = pacer
	}
}

// Next implements [sim.Scheduler].
func (rm *ResourceManager) Next() time.Duration {
	next := rm.Policy.NextTick()
	if len(rm.silences) > 0 {
		next = min(next, rm.silences[0].at)
	}
	if len(rm.masters) > 0 {
		next = min(next, rm.mastersPoll)
	}
	if rm.lapsing != nil {
		next = min(next, rm.lapsing.NextExpiry())
	}
	rm.turn = -1
	for i, worker := range rm.turns {
		if at := worker.Next(); at < next {
			next, rm.turn = at, i
		}
	}
	return next
}

// Step implements [sim.Scheduler]. It does the step that the last call of Next found.
func (rm *ResourceManager) Step(now time.Duration) {
	for i, worker := range rm.turns {
		// Those ahead of it in the list have had their turn at this instant.
		if i < rm.turn {
			worker.CatchUp(now + 1)
		} else {
			worker.CatchUp(now)
		}
	}
	switch {
	case rm.turn >= 0:
		rm.turns[rm.turn].Step(now)
	case len(rm.silences) > 0 && rm.silences[0].at <= now:
		rm.books.SetSilent(rm.silences[0].node, true)
		rm.silences = rm.silences[1:]
	case rm.Policy.NextTick() <= now:
		rm.Tick(now)
	case rm.lapsing != nil:
		rm.lapsing.Expire(now)
	}
	rm.mastersPoll = now + masterPoll
	rm.settle()
}

// CatchUp implements [sim.Scheduler].
func (rm *ResourceManager) CatchUp(now time.Duration) {
	if now > rm.reached {
		rm.reached = now
		for _, worker := range rm.turns {
			worker.CatchUp(now)
		}
	}
}

// NodeChanged implements [cluster.Observer].
func (rm *ResourceManager) NodeChanged(node *cluster.Node) {
	if rm.isChanged = grow.To(rm.isChanged, int(node.ID)); rm.Costs != nil && !rm.isChanged[node.ID] {
		rm.isChanged[node.ID], rm.changed = true, append(rm.changed, node)
	}
}

// Granted implements [cluster.Observer].
func (rm *ResourceManager) Granted(app *cluster.App) {
	if a := rm.apps[app.ID]; a.awaitingMaster {
		rm.masters = append(rm.masters, a)
	} else {
		rm.news(app)
	}
}

func (rm *ResourceManager) news(app *cluster.App) {
	if rm.pacer != nil {
		rm.pacer.News(app.ID)
	}
}

// settle follows up the changes that a call has made, once the books are whole again.
func (rm *ResourceManager) settle() {
	if len(rm.masterless) > 0 {
		rm.removeMasterless()
	}
	if len(rm.masters) > 0 {
		rm.startMasters()
	}
	for _, node := range rm.changed {
		rm.changes++
		rm.isChanged[node.ID] = false
		room := rm.prospects.Refresh(node)
		if rm.pace == allocator.NoHeartbeats {
			room = 0
		}
		if len(rm.stops[node.ID]) > 0 {
			room = allocator.AlwaysOffer
		}
		if rm.pacer != nil {
			rm.pacer.SetRoom(node.ID, room)
		}
	}
	rm.changed = rm.changed[:0]
}

// LeastUsefulSize implements [sim.Scheduler].
func (rm *ResourceManager) LeastUsefulSize() cluster.MB {
	switch rm.pace {
	case allocator.OnHeartbeats:
		return rm.prospects.LeastUsefulSize()
	case allocator.NoHeartbeats:
		return allocator.AlwaysOffer
	}
	return 0
}

// NewsAt implements [sim.Scheduler].
func (rm *ResourceManager) NewsAt(id cluster.AppID) time.Duration {
	a := rm.apps[id]
	if len(a.ended) > 0 {
		return 0
	}
	if c := a.Uncollected(); c != nil {
		return c.GrantedAt
	}
	return workloads.Never
}

// Changes implements [sim.Scheduler].
func (rm *ResourceManager) Changes() uint64 { return rm.changes }
