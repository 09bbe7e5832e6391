package cluster

import (
	"slices"

	"allocbench/internal/atom"
)

// Shard is some of root's children, with everything below them. Two turfs share only root's meter
// and the nodes, so workers that keep to different turfs and nodes hardly touch each other's memory.
type Shard struct {
	Number int

	watchers atom.Pointer[[]*Watcher]

	_       [64]byte // its worker and its owners write what follows
	pending atom.Word
	spare   atom.Pointer[Container]
	_       [64]byte
}

// Pending returns how many containers the turf's applications are waiting for.
func (t *Shard) Pending() int { return int(t.pending.Load()) }

// Shards returns the turfs. There is one until [Cluster.SplitIntoShards] is called.
func (c *Cluster) Shards() []*Shard { return c.turfs }

// SplitIntoShards splits the cluster into turfs. It must come before the first application and any turf's watcher.
func (c *Cluster) SplitIntoShards(turfs int) {
	for len(c.turfs) < turfs {
		turf := &Shard{Number: len(c.turfs)}
		turf.watchers.Swap(new(slices.Clone(*c.turfs[0].watchers.Load())))
		c.turfs = append(c.turfs, turf)
	}
}

// turfOf deals root's children out in turn as they get their first application, so idle ones take no turn.
func (c *Cluster) turfOf(q *Queue) *Shard {
	for q.Parent != nil && q.Parent != c.root {
		q = q.Parent
	}
	if q.turf == nil {
		q.turf = c.turfs[c.dealt%len(c.turfs)]
		c.dealt++
	}
	return q.turf
}

// Pending returns how many containers all applications are waiting for.
func (c *Cluster) Pending() (total int) {
	for _, turf := range c.turfs {
		total += turf.Pending()
	}
	return total
}

// RoomForAll reports whether every outstanding ask would fit at once in what the cluster has free in
// all. Fragmentation apart, the order of service then decides when each is met, but not whether. It
// takes every ask to be the largest so far, and stays false once one has cared which node it gets.
func (c *Cluster) RoomForAll() bool {
	pending := int64(c.Pending())
	room := c.options.Calculator.Enforced(c.Total(0).Sub(c.root.Usage[0].Used())).Array()
	for i, amount := range c.largestAsk.Load().Array() {
		if amount > 0 && pending > room[i]/amount {
			return false
		}
	}
	return true
}

// noteAsk keeps largestAsk up to date.
func (c *Cluster) noteAsk(spec *AskSpec) {
	size := spec.Size
	if len(spec.Prefer) > 0 || spec.Partition != 0 {
		size = Unlimited()
	}
	for {
		largest := c.largestAsk.Load()
		if size.FitsIn(*largest) || c.largestAsk.CompareAndSwap(largest, new(largest.Max(size))) {
			return
		}
	}
}
