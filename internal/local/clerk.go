package local

import (
	"slices"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// clerk answers masters' calls for one goroutine, as the owner of their applications.
type clerk struct {
	policy   allocator.Policy
	books    *cluster.Cluster
	stopping func(*cluster.Container)

	// Scratch space, so that a call allocates nothing.
	updates    []cluster.AskUpdate
	containers []*cluster.Container
	_          [64]byte // the next clerk belongs to another core
}

// allocate does one call. It collects the containers granted up to a time.
func (c *clerk) allocate(until time.Duration, a *application, asks []workloads.Ask, release []cluster.ContainerID, reply *workloads.Reply) error {
	if refusal := c.normalize(a, asks); refusal != nil {
		return refusal
	}
	if len(release) > 0 {
		c.release(a, release)
	}
	c.collect(until, a, reply)
	if len(asks) > 0 {
		a.SetAsks(c.updates)
	}
	return nil
}

func (c *clerk) normalize(a *application, asks []workloads.Ask) *cluster.Refusal {
	c.updates = c.updates[:0]
	for i := range asks {
		ask := &asks[i]
		size, partition, refusal := c.policy.Normalize(a.App, ask.Size, ask.Label)
		if refusal != nil {
			return refusal
		}
		c.updates = append(c.updates, cluster.AskUpdate{Count: max(0, ask.Count), AskSpec: cluster.AskSpec{
			AskKey: cluster.AskKey{Priority: ask.Priority, RequestID: ask.RequestID},
			Size:   size, Partition: partition, Prefer: ask.Prefer, Strict: ask.Strict,
		}})
	}
	return nil
}

func (c *clerk) release(a *application, ids []cluster.ContainerID) {
	held := c.containers[:0]
	for _, id := range ids {
		if container := c.books.Container(id); container != nil && container.Ask.App == a.App {
			held = append(held, container)
		}
	}
	c.containers = held
	a.Release(held, c.stopping)
}

func (c *clerk) collect(until time.Duration, a *application, reply *workloads.Reply) {
	c.containers = a.Collect(until, c.containers[:0])
	reply.Granted = slices.Grow(reply.Granted, len(c.containers))
	for _, container := range c.containers {
		if container.Node.Gone() { // a worker had it in hand when the node left
			a.Revoke(container)
			continue
		}
		reply.Granted = reply.Granted[:len(reply.Granted)+1]
		describe(container, &reply.Granted[len(reply.Granted)-1])
	}
	reply.Ended = append(reply.Ended, a.ended...)
	a.ended = a.ended[:0]
}

// describe fills in what a master is told of a container. Returning it instead would copy it twice.
func describe(c *cluster.Container, to *workloads.Container) *workloads.Container {
	ask := c.Ask
	to.ID, to.Node, to.Priority, to.RequestID, to.Size, to.GrantedAt = c.ID(), c.Node.ID, ask.Priority, ask.RequestID, ask.Size, c.GrantedAt
	return to
}
