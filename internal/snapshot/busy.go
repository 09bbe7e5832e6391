package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// Busy makes up applications that hold a share of a cluster's memory. It is plain data.
type Busy struct {
	Partitions []BusyPartition
	Total      cluster.MB
}

// BusyPartition is the load on one partition.
type BusyPartition struct {
	Label  string
	Slots  []workloads.Held // one container each; together they fill the nodes
	Queues []BusyQueue      // root first
	Leaves []int            // into Queues, in the order in which they take their slots
}

// BusyQueue is a queue's limits in one partition.
type BusyQueue struct {
	Path    string
	Parent  int // into the partition's Queues; -1 for root
	Maximum cluster.Resources
	PerUser cluster.MB
	Memory  float64 // what the queue is to hold

	weight, capacity float64 // capacity is the most memory that it and its descendants can hold
	children         []int
}

// NewBusy plans a load that holds fraction of each partition, or as much as the queues' limits allow.
// Queues share it in proportion to their guarantees or weights.
func NewBusy(fraction float64, nodes []cluster.NodeSpec, limits Limits) *Busy {
	slots, totals := map[string][]workloads.Held{}, map[string]cluster.Resources{}
	b := &Busy{}
	for id, spec := range nodes {
		label := limits.facts.PartitionOf(spec)
		slots[label] = limits.appendSlots(slots[label], cluster.NodeID(id), spec.Size)
		totals[label] = totals[label].Add(spec.Size)
		b.Total += spec.Size.Memory
	}
	for _, label := range slices.Sorted(maps.Keys(slots)) {
		p := BusyPartition{Label: label, Slots: slots[label], Queues: limits.openQueues(label, totals[label])}
		if len(p.Queues) > 0 {
			p.share(0, fraction*float64(totals[label].Memory))
		}
		b.Partitions = append(b.Partitions, p)
	}
	return b
}

// appendSlots cuts a node into one-vcore containers with its memory per vcore, so that both fill together.
func (l Limits) appendSlots(slots []workloads.Held, id cluster.NodeID, size cluster.Resources) []workloads.Held {
	const mostPerNode = 64
	vcores := max(1, l.Step.VCores)
	count := cluster.MB(min(max(1, size.VCores/vcores), mostPerNode))
	step := max(1, l.Step.Memory)
	each := max(step, min((size.Memory+count*step-1)/(count*step), l.Largest/step)*step)
	for left := size.Memory / step * step; left > 0; left -= each {
		slots = append(slots, workloads.Held{Node: id, Size: cluster.Resources{Memory: min(each, left), VCores: vcores}, Count: 1})
	}
	return slots
}

// openQueues returns the queues that can run applications in a partition.
func (l Limits) openQueues(label string, total cluster.Resources) (queues []BusyQueue) {
	index := map[string]int{"": -1}
	for _, q := range l.Allot(label, total) {
		parent, open := index[q.Path[:max(0, strings.LastIndexByte(q.Path, '.'))]]
		if !open || q.Closed {
			continue
		}
		// A queue without a share still takes what nobody else can.
		queue := BusyQueue{Path: q.Path, Parent: parent, Maximum: q.Maximum, PerUser: cmp.Or(q.UserMemory, cluster.Boundless), weight: max(q.Weight, 1e-6)}
		if !l.countsVCores {
			queue.Maximum.VCores = cluster.Boundless
		}
		if q.Leaf {
			queue.capacity = float64(q.Maximum.Memory)
		}
		index[q.Path], queues = len(queues), append(queues, queue)
	}
	for i, q := range slices.Backward(queues) { // children before their parents
		if q.Parent >= 0 && q.capacity > 0 {
			parent := &queues[q.Parent]
			parent.capacity, parent.children = min(parent.capacity+q.capacity, float64(parent.Maximum.Memory)), append(parent.children, i)
		}
	}
	return queues
}

// share divides memory among the leaves under a queue. What one cannot hold goes to its siblings.
func (p *BusyPartition) share(at int, memory float64) {
	q := &p.Queues[at]
	if q.Memory = min(memory, q.capacity); len(q.children) == 0 && q.capacity > 0 {
		p.Leaves = append(p.Leaves, at)
	}
	left, weights := q.Memory, 0.0
	for _, i := range q.children {
		weights += p.Queues[i].weight
	}
	fullAt := func(i int) float64 { return p.Queues[i].capacity / p.Queues[i].weight }
	slices.SortFunc(q.children, func(a, b int) int { return cmp.Or(cmp.Compare(fullAt(a), fullAt(b)), a-b) })
	for _, i := range q.children {
		child := &p.Queues[i]
		p.share(i, left*min(1, child.weight/weights))
		left, weights = left-child.Memory, max(weights-child.weight, 1e-9)
	}
}

// Apps returns the load, with its containers scattered over the nodes as seed decides, and the
// fraction of the cluster's memory that it holds. Each application has a user of its own.
func (b *Busy) Apps(seed uint64) (apps []App, fraction float64) {
	random := rand.New(rand.NewPCG(seed, 1))
	var held cluster.MB
	for _, p := range b.Partitions {
		slots := slices.Clone(p.Slots)
		random.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
		used := make([]cluster.Resources, len(p.Queues))
		owed := 0.0 // carried from leaf to leaf, so that rounding does not add up
		for _, leaf := range p.Leaves {
			q, byUser := p.Queues[leaf], cluster.MB(-1)
			owed += q.Memory
			for ; len(slots) > 0 && float64(slots[0].Size.Memory) <= owed+0.5 && p.charge(used, leaf, slots[0].Size); slots = slots[1:] {
				size := slots[0].Size.Memory
				if byUser < 0 || byUser+size > q.PerUser {
					name := fmt.Sprint("busy", len(apps)+1)
					apps, byUser = append(apps, App{ID: name, User: name, Queue: q.Path, Label: p.Label, Holding: slots[:0]}), 0
				}
				app := &apps[len(apps)-1]
				app.Holding = app.Holding[:len(app.Holding)+1] // its slots lie side by side
				byUser, held, owed = byUser+size, held+size, owed-float64(size)
			}
		}
	}
	return apps, float64(held) / float64(max(1, b.Total))
}

// charge adds a container to what a queue and its ancestors use, if it is within all their maximums.
func (p *BusyPartition) charge(used []cluster.Resources, at int, size cluster.Resources) bool {
	if at < 0 {
		return true
	}
	if !used[at].Add(size).FitsIn(p.Queues[at].Maximum) || !p.charge(used, p.Queues[at].Parent, size) {
		return false
	}
	used[at] = used[at].Add(size)
	return true
}
