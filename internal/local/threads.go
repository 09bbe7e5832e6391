package local

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/grow"
	"allocbench/internal/sim"
)

// threadWork keeps the counts that the cost of Hadoop's search for an ask grows with. The model's own
// search is indexed, and most of the fruitless ones are skipped, so neither can be timed or counted.
type threadWork struct {
	sim.ThreadWork
	leaves        []leafCounts // by queue
	waitingQueues int
	appsInThose   int
	hasRoom       []bool // by node
	nodesWithRoom int

	stale         bool
	search, whole time.Duration // a search that finds an ask, and one that goes through everything
	grants        int64
}

type leafCounts struct{ running, waiting int }

// recount follows a change in whether an application runs, or waits for containers.
func (rm *ResourceManager) recount(a *application) {
	var now leafCounts
	if !a.removed && !a.awaitingMaster {
		now.running = 1
	}
	if !a.removed && a.Waiting() {
		now.waiting = 1
	}
	if now == a.counted || rm.Costs == nil {
		return
	}
	w := &rm.work
	w.leaves = grow.To(w.leaves, a.Queue.Index)
	leaf := &w.leaves[a.Queue.Index]
	w.add(leaf, -1)
	leaf.running += now.running - a.counted.running
	leaf.waiting += now.waiting - a.counted.waiting
	w.add(leaf, 1)
	a.counted, w.stale = now, true
}

func (w *threadWork) add(leaf *leafCounts, sign int) {
	if leaf.waiting > 0 {
		w.waitingQueues += sign
		w.appsInThose += sign * leaf.running
	}
}

func (rm *ResourceManager) recountNode(node *cluster.Node) {
	w := &rm.work
	w.hasRoom = grow.To(w.hasRoom, int(node.ID))
	room := !node.Gone() && node.Reservation() == nil && rm.cluster.Calculator().Fits(rm.Smallest, node.Free())
	if room == w.hasRoom[node.ID] {
		return
	}
	if w.hasRoom[node.ID], w.stale = room, true; room {
		w.nodesWithRoom++
	} else {
		w.nodesWithRoom--
	}
}

// updateCosts follows AbstractParentQueue.assignContainers and AbstractLeafQueue.assignContainers. A search
// that finds an ask is taken to stop half way through one queue.
func (rm *ResourceManager) updateCosts() {
	w, costs := &rm.work, rm.Costs
	w.stale, w.whole, w.Dispatch, w.Update = false, 0, costs.Dispatch, costs.Update
	if w.waitingQueues == 0 {
		return
	}
	// The other costs were measured with root, one leaf and one application.
	sorting := costs.Queue * time.Duration(max(0, len(rm.cluster.Queues())-2))
	w.whole = sorting + costs.WaitingQueue*time.Duration(w.waitingQueues) + costs.App*time.Duration(w.appsInThose)
	if search := sorting + costs.App*time.Duration(max(0, w.appsInThose/w.waitingQueues-1))/2; search != w.search {
		w.search = search
		rm.simulation.SetSearchCost(search)
	}
	if rm.simulation.OffersOnHeartbeats {
		w.Update += w.whole * time.Duration(w.nodesWithRoom) / time.Duration(max(1, len(rm.cluster.Nodes())))
	}
}

// chargeHeartbeat adds what a heartbeat took beyond one that finds nothing. Freeing a container goes
// through the same accounts as committing it.
func (rm *ResourceManager) chargeHeartbeat(node cluster.NodeID, ended int, grants int64) {
	w, costs := &rm.work, rm.Costs
	w.Extra += time.Duration(ended)*costs.Commit + time.Duration(grants)*(costs.Attempt+w.search+costs.Commit)
	if grants > 0 && w.hasRoom[node] {
		w.Extra -= w.whole
	}
}

// ThreadWork implements [sim.Threaded].
func (rm *ResourceManager) ThreadWork() sim.ThreadWork { return rm.work.ThreadWork }
