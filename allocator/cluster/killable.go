package cluster

import (
	"cmp"
	"slices"
	"time"
)

// killables are the containers that lazy preemption has given up on. Each runs on until a grant needs its room.
type killables struct {
	onNode  map[*Node][]*Container
	inQueue map[*Usage]Resources
}

// Killable reports whether the container has been marked by [Cluster.MarkKillable].
func (c *Container) Killable() bool { return c.killable }

// MarkKillable lets a later grant take a container's room. It needs a cluster that is SingleThreaded and has Preempt.
// Marking a container again counts it again for its queues, as Hadoop does.
// See FiCaSchedulerNode.markContainerToKillable and PreemptableQueue.addKillableContainer.
func (c *Cluster) MarkKillable(container *Container) {
	if c.killables == nil {
		c.killables = &killables{map[*Node][]*Container{}, map[*Usage]Resources{}}
	}
	if node := container.Node; !container.killable {
		container.killable, c.killables.onNode[node] = true, append(c.killables.onNode[node], container)
	}
	c.killables.count(container, 1)
	c.nodeChanged(container.Node)
	container.Ask.App.Touch()
}

func (k *killables) count(c *Container, n int64) {
	for q := c.Ask.App.Queue; q != nil; q = q.Parent {
		usage := &q.Usage[c.Node.Partition]
		k.inQueue[usage] = k.inQueue[usage].Add(c.Ask.Size.Times(n))
	}
}

// leaveNode follows FiCaSchedulerNode.updateResourceForReleasedContainer.
func (k *killables) leaveNode(c *Container) {
	c.killable = false
	k.onNode[c.Node] = slices.DeleteFunc(k.onNode[c.Node], func(other *Container) bool { return other == c })
}

// AnyKillable reports whether any container has ever been marked.
func (c *Cluster) AnyKillable() bool { return c.killables != nil }

// KillableOn lists a node's killable containers in the order of their marking. One that is Stopping is still among them.
func (c *Cluster) KillableOn(node *Node) []*Container {
	if c.killables == nil {
		return nil
	}
	return c.killables.onNode[node]
}

// FreeOrKillable returns the room that a node would have without its killable containers.
func (c *Cluster) FreeOrKillable(node *Node) Resources {
	room := node.Free()
	for _, container := range c.KillableOn(node) {
		room = room.Add(container.Ask.Size)
	}
	return room
}

// KillableIn returns how much of a queue's usage is killable. See AbstractCSQueue.getTotalKillableResource.
func (c *Cluster) KillableIn(usage *Usage) Resources {
	if c.killables == nil {
		return Resources{}
	}
	return c.killables.inQueue[usage]
}

// grantOver commits a grant that has Kills. Their room counts as free on the node and under every limit, so the node is
// overcommitted until it reports that they have ended. See FiCaSchedulerApp.commonCheckContainerAllocation and AbstractCSQueue.accept.
func (cm *Committer) grantOver(now time.Duration, p *Proposal, userCeiling *Resources) int {
	c, leaf := cm.cluster, p.Ask.App.Queue
	var credit Resources
	for _, id := range p.Kills {
		victim := c.Container(id)
		if victim == nil || victim.State == Stopping {
			return 0 // see FiCaSchedulerApp.anyContainerInFinalState
		}
		credit = credit.Add(victim.Ask.Size)
	}
	cm.credit = &credit
	granted := cm.grant(now, p, userCeiling)
	if cm.credit = nil; granted == 0 {
		return 0
	}
	for _, id := range p.Kills {
		// A container of the same leaf is left running. See AbstractLeafQueue.internalReleaseContainer.
		if victim := c.Container(id); victim.Ask.App.Queue != leaf {
			c.Preempt(now, victim)
		}
	}
	for q := leaf.Parent; q != nil && !p.Fulfils(); q = q.Parent {
		c.enforceMaximum(now, q, p.Node.Partition)
	}
	return granted
}

// withCredit returns a limit, raised by what the grant in hand kills.
func (cm *Committer) withCredit(limit *Resources) *Resources {
	if cm.credit == nil {
		return limit
	}
	cm.raised = limit.Add(*cm.credit)
	return &cm.raised
}

// enforceMaximum kills below a parent, oldest first, until it is within its maximum again.
// See AbstractParentQueue.killContainersToEnforceMaxQueueCapacity.
func (c *Cluster) enforceMaximum(now time.Duration, parent *Queue, partition Partition) {
	usage := &parent.Usage[partition]
	if usage.Used().FitsIn(usage.Limit()) {
		return
	}
	var victims []*Container
	for _, node := range c.Nodes() {
		for _, victim := range c.KillableOn(node) {
			if victim.State != Stopping && node.Partition == partition && slices.Contains(victim.Ask.usagesIn(partition), usage) {
				victims = append(victims, victim)
			}
		}
	}
	slices.SortStableFunc(victims, func(a, b *Container) int {
		return cmp.Or(cmp.Compare(a.Ask.App.ID, b.Ask.App.ID), cmp.Compare(a.NumberedAt, b.NumberedAt))
	})
	for _, victim := range victims {
		if !usage.Used().FitsIn(usage.Limit()) {
			c.Preempt(now, victim)
		}
	}
}
