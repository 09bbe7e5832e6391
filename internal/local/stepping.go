package local

import (
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/grow"
	"allocbench/internal/sim"
	"allocbench/workloads"
)

// masterPoll is how often, in real time, the cluster is checked for masters that can start.
const masterPoll = time.Millisecond

const unknownRoom cluster.MB = cluster.Boundless

// stepping is the ResourceManager's side of taking turns with the simulation, and of skipping.
type stepping struct {
	observer sim.Observer
	expiring allocator.Expiring // the shared view, if it is one
	changed  []*cluster.Node
	// room is each node's free memory, or 0 if it is reserved, or unknownRoom while it is listed in changed.
	room       []cluster.MB
	changes    uint64
	heartbeats int64
}

// Observe implements [sim.Skipper].
func (rm *ResourceManager) Observe(observer sim.Observer) {
	rm.observer = observer
	// Only a view whose answers expire waits for re-reservations.
	if rm.simulation.OffersOnHeartbeats && rm.expiring != nil && !rm.cluster.NoSkipping {
		rm.cluster.Offers = observer
	}
}

// Next implements [sim.Stepper].
func (rm *ResourceManager) Next() time.Duration {
	next := rm.Policy.NextTick()
	if len(rm.silences) > 0 {
		next = min(next, rm.silences[0].at)
	}
	if len(rm.masters) > 0 {
		next = min(next, rm.mastersPoll)
	}
	if rm.expiring != nil {
		next = min(next, rm.expiring.NextExpiry())
	}
	if rm.simulation != nil {
		return rm.simulation.Next(next)
	}
	return next
}

// Step implements [sim.Stepper]. It does the step that the last call of Next found.
func (rm *ResourceManager) Step(now time.Duration) {
	switch {
	case rm.simulation != nil && rm.simulation.Step(now):
	case len(rm.silences) > 0 && rm.silences[0].at <= now:
		rm.cluster.SetSilent(rm.silences[0].node, true)
		rm.silences = rm.silences[1:]
	case rm.Policy.NextTick() <= now:
		rm.Tick(now)
	case rm.expiring != nil:
		rm.expiring.Expire(now)
	}
	rm.mastersPoll = now + masterPoll
	rm.followUp()
}

// CatchUp implements [sim.Stepper].
func (rm *ResourceManager) CatchUp(now time.Duration) { rm.simulation.CatchUp(now) }

// NodeChanged implements [cluster.Observer].
func (rm *ResourceManager) NodeChanged(node *cluster.Node) {
	if rm.Costs == nil {
		return
	}
	rm.simulation.NodeChanged(node)
	if rm.room = grow.To(rm.room, int(node.ID)); rm.room[node.ID] != unknownRoom {
		rm.room[node.ID], rm.changed = unknownRoom, append(rm.changed, node)
	}
}

// Granted implements [cluster.Observer].
func (rm *ResourceManager) Granted(app *cluster.App) {
	a := rm.app(app.ID)
	rm.work.grants++
	if rm.recount(a); a.awaitingMaster {
		rm.masters = append(rm.masters, a)
	} else {
		rm.news(app)
	}
}

func (rm *ResourceManager) news(app *cluster.App) {
	if rm.observer != nil {
		rm.observer.News(app.ID)
	}
}

// followUp acts on the changes that a call has made, once the cluster is consistent again.
func (rm *ResourceManager) followUp() {
	if len(rm.masterless) > 0 {
		rm.removeMasterless()
	}
	if len(rm.masters) > 0 {
		rm.startMasters()
	}
	for _, node := range rm.changed {
		rm.changes++
		if rm.room[node.ID] = 0; node.Reservation() == nil {
			rm.room[node.ID] = node.Free().Memory
		}
		rm.recountNode(node)
		hint := rm.simulation.Refresh(node)
		if len(rm.stops[node.ID]) > 0 {
			hint = allocator.AlwaysOffer
		}
		if rm.observer != nil {
			rm.observer.SetHint(node.ID, hint)
		}
	}
	rm.changed = rm.changed[:0]
	if rm.work.stale {
		rm.updateCosts()
	}
}

// LeastUsefulSize implements [sim.Skipper].
func (rm *ResourceManager) LeastUsefulSize() cluster.MB { return rm.simulation.LeastUsefulSize() }

// NewsAt implements [sim.Skipper].
func (rm *ResourceManager) NewsAt(id cluster.AppID) time.Duration {
	a := rm.app(id)
	if len(a.ended) > 0 {
		return 0
	}
	if c := a.Uncollected(); c != nil {
		return c.GrantedAt
	}
	return workloads.Never
}

// Changes implements [sim.Diagnoser].
func (rm *ResourceManager) Changes() uint64 { return rm.changes }
