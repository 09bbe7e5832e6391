package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// Busy makes up applications that hold a share of a cluster's memory.
type Busy struct {
	partitions []busyPartition
	total      cluster.MB
}

type busyPartition struct {
	label  string
	slots  []workloads.Held // one container each; together they fill the nodes
	quotas []quota
}

// quota is the memory that one leaf is to hold.
type quota struct {
	leaf   *room
	memory float64
}

// room is a queue's limits in one partition.
type room struct {
	path     string
	share    float64 // relative to its siblings
	maximum  cluster.Resources
	perUser  cluster.MB
	parent   *room
	children []*room
}

// NewBusy plans a load that holds fraction of each partition, or as much as the queues' limits allow.
// Queues share it in proportion to their guarantees or weights.
func NewBusy(fraction float64, nodes []cluster.NodeSpec, limits Limits) *Busy {
	slots, totals := map[string][]workloads.Held{}, map[string]cluster.Resources{}
	b := &Busy{}
	for id, spec := range nodes {
		label := limits.partitionOf(spec)
		slots[label] = limits.appendSlots(slots[label], cluster.NodeID(id), spec.Size)
		totals[label] = totals[label].Add(spec.Size)
		b.total += spec.Size.Memory
	}
	for _, label := range slices.Sorted(maps.Keys(slots)) {
		p := busyPartition{label: label, slots: slots[label]}
		p.share(limits.rooms(label, totals[label]), fraction*float64(totals[label].Memory))
		b.partitions = append(b.partitions, p)
	}
	return b
}

// appendSlots cuts a node into one-vcore containers with its memory per vcore, so that both fill together.
func (l Limits) appendSlots(slots []workloads.Held, id cluster.NodeID, size cluster.Resources) []workloads.Held {
	const mostPerNode = 64
	vcores := max(1, l.step.VCores)
	count := cluster.MB(min(max(1, size.VCores/vcores), mostPerNode))
	step := max(1, l.step.Memory)
	each := max(step, min((size.Memory+count*step-1)/(count*step), l.largest/step)*step)
	for left := size.Memory / step * step; left > 0; left -= each {
		slots = append(slots, workloads.Held{Node: id, Size: cluster.Resources{Memory: min(each, left), VCores: vcores}, Count: 1})
	}
	return slots
}

// capacity is the most memory that the queue and its descendants can hold.
func (r *room) capacity() float64 {
	if len(r.children) == 0 {
		return float64(r.maximum.Memory)
	}
	sum := 0.0
	for _, child := range r.children {
		sum += child.capacity()
	}
	return min(sum, float64(r.maximum.Memory))
}

// share divides memory among the leaves under r. What a queue cannot hold goes to its siblings.
func (p *busyPartition) share(r *room, memory float64) {
	memory = min(memory, r.capacity())
	if len(r.children) == 0 {
		p.quotas = append(p.quotas, quota{r, memory})
		return
	}
	type claim struct {
		*room
		weight, capacity float64
	}
	claims, weights := make([]claim, len(r.children)), 0.0
	for i, child := range r.children {
		claims[i] = claim{child, max(child.share, 1e-6), child.capacity()} // a queue without a share still takes what nobody else can
		weights += claims[i].weight
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.capacity/a.weight, b.capacity/b.weight) })
	for _, c := range claims {
		part := min(memory*min(1, c.weight/weights), c.capacity)
		p.share(c.room, part)
		memory, weights = memory-part, max(weights-c.weight, 1e-9)
	}
}

// Apps returns the load, with its containers scattered over the nodes as seed decides, and the
// fraction of the cluster's memory that it holds. Each application has a user of its own.
func (b *Busy) Apps(seed uint64) (apps []App, fraction float64) {
	random := rand.New(rand.NewPCG(seed, 1))
	var held cluster.MB
	for _, p := range b.partitions {
		slots := slices.Clone(p.slots)
		random.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
		used := map[*room]*cluster.Resources{}
		owed := 0.0 // carried from leaf to leaf, so that rounding does not add up
		for _, q := range p.quotas {
			owed += q.memory
			byUser, limits := cluster.MB(-1), q.leaf.limits(used)
			for ; len(slots) > 0 && float64(slots[0].Size.Memory) <= owed+0.5 && admit(slots[0].Size, limits); slots = slots[1:] {
				size := slots[0].Size.Memory
				if byUser < 0 || byUser+size > q.leaf.perUser {
					name := fmt.Sprint("busy", len(apps)+1)
					apps, byUser = append(apps, App{ID: name, User: name, Queue: q.leaf.path, Label: p.label, Holding: slots[:0]}), 0
				}
				app := &apps[len(apps)-1]
				app.Holding = app.Holding[:len(app.Holding)+1] // its slots lie side by side
				byUser, held, owed = byUser+size, held+size, owed-float64(size)
			}
		}
	}
	return apps, float64(held) / float64(max(1, b.total))
}

// limit is a queue's maximum, and what has been charged to it.
type limit struct{ used, maximum *cluster.Resources }

// limits returns those of a queue and its ancestors.
func (r *room) limits(used map[*room]*cluster.Resources) (limits []limit) {
	for q := r; q != nil; q = q.parent {
		if used[q] == nil {
			used[q] = new(cluster.Resources)
		}
		limits = append(limits, limit{used[q], &q.maximum})
	}
	return limits
}

// admit charges a container to all the limits, if it is within them.
func admit(size cluster.Resources, limits []limit) bool {
	if slices.ContainsFunc(limits, func(l limit) bool { return !l.used.Add(size).FitsIn(*l.maximum) }) {
		return false
	}
	for _, l := range limits {
		*l.used = l.used.Add(size)
	}
	return true
}
