package capacity

import (
	"cmp"
	"slices"

	"allocbench/allocator/cluster"
)

// shape is all that follows from the queue tree and the cluster's size. It never changes once
// published; a new one replaces it, and each view then starts afresh.
type shape struct {
	partitions  []partitionShape
	largestNode cluster.Resources
	forgotten   map[*cluster.User]*forgotten
}

type partitionShape struct {
	cluster.Scale
	// whole is the scale of all partitions together, by which Hadoop compares usage with limits.
	whole  cluster.Scale
	queues []queueShape // by cluster.Queue.Index
}

type queueShape struct {
	Allotment
	// basis is the guarantee, but at least one container: what usage is measured against.
	basis      cluster.Resources
	basisShare float64
	rank       int64 // among siblings that are equally used
	accessible bool
}

// reshape works out every allotment and activates whom that lets in.
func (p *Policy) reshape() {
	p.publishShape()
	p.rescan(p.books.Root())
}

// adopt takes in a leaf that was created on demand, with any parents created for it. Hadoop adds
// them one at a time, and each time rescans only the queues below the new one's parent.
func (p *Policy) adopt(leaf *QueueConfig) {
	var parents []*QueueConfig
	for q := leaf; p.queues[q] == nil; q = q.Parent {
		parents = append(parents, q.Parent)
	}
	stale := p.stale
	if p.publishShape(); stale {
		p.rescan(p.books.Root())
	}
	for _, parent := range slices.Backward(parents) {
		p.rescan(p.queues[parent].books)
	}
}

// publishShape gives new queues their books and works out every allotment.
func (p *Policy) publishShape() {
	for config := range p.config.Queues() {
		if p.queues[config] == nil {
			p.addQueue(config)
		}
	}
	s := &shape{largestNode: cluster.Unlimited()}
	if old := p.shape.Load(); old != nil {
		s.forgotten = old.forgotten
	}
	if nodes := p.books.Nodes(); len(nodes) > 0 {
		s.largestNode = cluster.Resources{}
		for _, node := range nodes {
			s.largestNode = s.largestNode.Max(node.Size)
		}
	}
	for partition := range p.books.Labels() {
		s.partitions = append(s.partitions, p.shapePartition(cluster.Partition(partition)))
	}
	p.shape.Swap(s)
	p.stale = false
}

// rescan refreshes the cached limits of the leaves below top, and activates whom they let in. As in
// Hadoop, top may hold up to its maximum, whatever the queues outside it hold.
func (p *Policy) rescan(top *cluster.Queue) {
	s := p.shape.Load()
	for _, books := range p.books.Queues() {
		above := books
		for above != nil && above != top {
			above = above.Parent
		}
		if q := queueOf(books); q.Leaf && above == top {
			q.lastOffer.note(p.limitBelow(s, top, books))
			p.activate(q, nil)
			q.recountIdleUsers()
		}
	}
}

func (p *Policy) addQueue(config *QueueConfig) {
	q := &queue{QueueConfig: config, books: p.books.Root()}
	q.masters, q.users, q.appsOf = mastersUsed{}, map[string]*leafUser{}, map[*cluster.User]int{}
	if config.Parent != nil {
		q.books = p.books.AddQueue(p.queues[config.Parent].books, config.Path)
	}
	q.books.Policy, p.queues[config] = q, q
}

func (p *Policy) shapePartition(partition cluster.Partition) partitionShape {
	label, all := p.books.Labels()[partition], p.books.Queues()
	s := partitionShape{
		Scale:  cluster.Scale{Calculator: p.config.Calculator, Total: p.books.Total(partition)},
		queues: make([]queueShape, len(all)),
	}
	s.whole.Calculator = s.Calculator
	for other := range p.books.Labels() {
		s.whole.Total = s.whole.Total.Add(p.books.Total(cluster.Partition(other)))
	}
	allotments := p.config.Allot(label, s.Total)
	for _, books := range all {
		own := &s.queues[books.Index]
		own.Allotment, own.accessible = allotments[books.Path], books.Parent == nil || queueOf(books).CanUse(label)
		own.basis = s.Larger(own.Guarantee, p.config.Minimum)
		own.basisShare = s.Share(own.basis)
		books.Usage[partition].SetLimit(s.Enforced(own.Maximum))
	}
	// Hadoop's tie-break: the larger guarantee, then the configured order, which is that of Index.
	// Between guarantees in resources it takes the amounts as written, memory first.
	ranked := slices.Clone(all[1:])
	slices.SortStableFunc(ranked, func(a, b *cluster.Queue) int {
		if a.Parent != b.Parent {
			return cmp.Compare(a.Parent.Index, b.Parent.Index)
		}
		writtenA, writtenB := queueOf(a).Shares[label].Capacity.Amounts(), queueOf(b).Shares[label].Capacity.Amounts()
		if !writtenA.IsZero() && !writtenB.IsZero() {
			return compareAmounts(writtenB, writtenA)
		}
		return cmp.Compare(s.queues[b.Index].AbsoluteCapacity, s.queues[a.Index].AbsoluteCapacity)
	})
	for rank, books := range ranked {
		s.queues[books.Index].rank = int64(rank)
	}
	return s
}

// compareAmounts orders amounts by memory, then by vcores and then by the extras.
func compareAmounts(a, b cluster.Resources) int {
	return cmp.Or(cmp.Compare(a.Memory, b.Memory), cmp.Compare(a.VCores, b.VCores), cmp.Compare(a.Extra1, b.Extra1), cmp.Compare(a.Extra2, b.Extra2))
}

// childLimit is what a child may hold, given what its parent may still hand out.
func (p *Policy) childLimit(parentRoom, childUsed cluster.Resources) cluster.Resources {
	return parentRoom.Add(childUsed).RoundDown(p.config.Minimum)
}

// limitBelow is what a queue may hold of the default partition, given what the others below top hold now.
func (p *Policy) limitBelow(s *shape, top, q *cluster.Queue) cluster.Resources {
	partition := &s.partitions[0]
	limit := partition.Total
	if q != top {
		limit = p.childLimit(p.limitBelow(s, top, q.Parent).Sub(q.Parent.Usage[0].Used()), q.Usage[0].Used())
	}
	return partition.whole.Smaller(partition.queues[q.Index].Maximum, limit)
}
