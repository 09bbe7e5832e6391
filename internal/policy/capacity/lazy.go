package capacity

import "allocbench/allocator/cluster"

// Under lazy preemption the monitor kills nothing. It marks its victims as killable, for good, and one is killed
// when a leaf below its guarantee is offered its node. See CapacityScheduler.markContainerForKillable.

// killsFor returns the killable containers whose room an ask would take on a node that it does not fit, or nil
// if it cannot have enough. Hadoop goes through them in a hash order that changes with each start of the
// ResourceManager. See RegularContainerAllocator.assignContainer.
func (pv *partitionView) killsFor(ask *cluster.Ask, node *cluster.Node) (kills []cluster.ContainerID) {
	killable := pv.policy.cluster.KillableOn(node)
	if len(killable) == 0 || !pv.mayKill(ask.App.Queue) {
		return nil
	}
	room := node.Free()
	sizes := ask.Size.Array()
	for i, free := range room.Array() {
		// Hadoop looks further only if exactly 0 containers fit. On an overcommitted node that count can be negative.
		if sizes[i] > 0 && free/sizes[i] < 0 {
			return nil
		}
	}
	for _, c := range killable {
		if kills, room = append(kills, c.ID()), room.Add(c.Ask.Size); ask.Size.FitsIn(room) {
			return kills
		}
	}
	return nil
}

// mayKill follows AbstractLeafQueue.setPreemptionAllowed. What the leaf has reserved counts as used.
func (pv *partitionView) mayKill(leaf *cluster.Queue) bool {
	return pv.whole.Compare(leaf.Usage[pv.partition].Used(), pv.queues[leaf.Index].Guarantee) < 0
}

// lessKillable takes what is killable off a parent's usage, which leaves that room to its children.
// See AbstractCSQueue.canAssignToThisQueue and AbstractParentQueue.getResourceLimitsOfChild.
func (p *Policy) lessKillable(parent *cluster.Usage, used cluster.Resources) cluster.Resources {
	if !p.cluster.AnyKillable() {
		return used
	}
	return used.Sub(p.cluster.KillableIn(parent))
}
