package preempt

import (
	"cmp"
	"math"
	"slices"

	"allocbench/allocator/cluster"
)

// level calculates the ideal sizes of one parent's children. Hadoop compares their amounts as shares of the
// parent's ideal size, not of the cluster.
type level struct {
	cluster.Scale
	rule
}

func (r *Round) level(total cluster.Resources) *level {
	if r.Calculator == cluster.MemoryOnly {
		total = r.Total // which keeps ratios defined under a parent that gets nothing
	}
	return &level{cluster.Scale{Calculator: r.Calculator, Total: total}, r.rule}
}

func (l *level) positive(amount cluster.Resources) bool { return l.Compare(amount, none) > 0 }

// measure adds up, from the leaves, what each queue wants and what it holds above its guarantee.
// See TempQueuePerPartition.updatePreemptableExtras.
func (l *level) measure(q *Queue) {
	above := l.Larger(q.Used.Sub(q.Guarantee), none)
	if q.Children == nil {
		if q.Preemptable {
			q.extra = above
		} else {
			q.untouchable = above
		}
		return
	}
	var below cluster.Resources
	for _, child := range q.Children {
		l.measure(child)
		q.Pending, q.Unreserved, below = q.Pending.Add(child.Pending), q.Unreserved.Add(child.Unreserved), below.Add(child.extra)
	}
	if l.Compare(below, above) < 0 {
		q.untouchable = above.Sub(below)
	}
	q.extra = l.Smaller(below, above)
}

// divide shares a queue's ideal size among its children, all the way down, and appends the leaves.
// See PreemptableResourceCalculator.recursivelyComputeIdealAssignment.
func (r *Round) divide(q *Queue, leaves []*Queue) []*Queue {
	if q.Children == nil {
		return append(leaves, q)
	}
	l := r.level(q.ideal)
	var guaranteed, others []*Queue
	for _, child := range q.Children {
		if l.positive(child.Guarantee) {
			guaranteed = append(guaranteed, child)
		} else {
			others = append(others, child)
		}
	}
	if left := l.fill(guaranteed, q.ideal); l.positive(left) {
		l.fill(others, left)
	}
	l.setExcess(q.Children, r.Allowed)
	for _, child := range q.Children {
		leaves = r.divide(child, leaves)
	}
	return leaves
}

// fill lets each queue keep what it uses of its guarantee, then hands out the rest in slices, always
// to the queues that are furthest below theirs. It returns what nobody wants.
// See AbstractPreemptableResourceCalculator.computeFixpointAllocation.
func (l *level) fill(queues []*Queue, left cluster.Resources) cluster.Resources {
	var wanting []*Queue // the neediest last
	for _, q := range queues {
		if q.ideal = q.Used; l.Compare(q.Used, q.Guarantee) > 0 {
			q.ideal = q.Guarantee.Min(q.Used).Add(q.untouchable)
		}
		left = left.Sub(q.ideal)
		if q.wanting = l.Compare(q.ideal, q.Used.Add(q.Pending)) < 0; q.wanting {
			wanting = l.insert(wanting, q)
		}
	}
	var neediest []*Queue
	for underserved := totalsOf(wanting); len(wanting) > 0 && l.positive(left); {
		from := len(wanting) - 1
		for from > 0 && compareNeed(wanting[from-1], wanting[from]) == 0 {
			from--
		}
		neediest, wanting = append(neediest[:0], wanting[from:]...), wanting[:from]
		unassigned, among := left, len(wanting)
		for _, q := range slices.Backward(neediest) {
			accepted := l.accept(q, l.slice(unassigned, q, &underserved).Min(left))
			if left = left.Sub(accepted).Max(none); l.positive(accepted) {
				wanting = l.insert(wanting, q)
			}
		}
		if len(wanting) != among+len(neediest) {
			underserved = totalsOf(wanting)
		}
	}
	return left
}

func (l *level) insert(wanting []*Queue, q *Queue) []*Queue {
	if q.served = math.MaxInt32; l.positive(q.Guarantee) {
		q.served = float32(l.Share(q.ideal) / l.Share(q.Guarantee))
	}
	at, _ := slices.BinarySearchFunc(wanting, q, func(a, b *Queue) int { return compareNeed(b, a) })
	return slices.Insert(wanting, at, q)
}

func compareNeed(a, b *Queue) int {
	if a.Priority != b.Priority && (a.served < 1) == (b.served < 1) {
		return cmp.Compare(b.Priority, a.Priority)
	}
	return cmp.Compare(a.served, b.served)
}

// totals sums up the queues that still want more.
type totals struct {
	count      int
	guarantees cluster.Resources
	least      cluster.Resources // of the guarantees that are not nothing at all
	capacity   float32
}

func totalsOf(queues []*Queue) totals {
	p := totals{count: len(queues), least: cluster.Unlimited()}
	for _, q := range queues {
		p.guarantees, p.capacity = p.guarantees.Add(q.Guarantee), p.capacity+q.AbsoluteCapacity
		if q.AbsoluteCapacity != 0 {
			p.least = p.least.Min(q.Guarantee)
		}
	}
	return p
}

// slice is a queue's part of what is unassigned: by its guarantee among those that want more, or else an even one.
// See AbstractPreemptableResourceCalculator.resetCapacity.
func (l *level) slice(unassigned cluster.Resources, q *Queue, underserved *totals) cluster.Resources {
	amounts, own, least := unassigned.Array(), q.Guarantee.Array(), underserved.least.Array()
	for i, all := range underserved.guarantees.Array() {
		fraction := float32(own[i]) / float32(all)
		if all == 0 || underserved.capacity == 0 {
			fraction = 1 / float32(underserved.count)
		} else if least[i] == 0 { // someone's guarantee was rounded down to nothing
			fraction = q.AbsoluteCapacity / underserved.capacity
		}
		part := float64(amounts[i]) * float64(fraction)
		if l.Calculator == cluster.MemoryOnly {
			return cluster.Resources{Memory: cluster.MB(math.Round(part))}
		}
		amounts[i] = int64(math.Ceil(part))
	}
	return cluster.FromArray(amounts)
}

// accept adds to a queue's ideal size as much of an offer as it can use. See TempQueuePerPartition.offer.
func (l *level) accept(q *Queue, offer cluster.Resources) cluster.Resources {
	demand := q.Unreserved
	if l.reservedIsDemand {
		demand = q.Pending
	}
	accepted := l.Smaller(offer, q.Used.Add(demand).Sub(q.ideal)).Min(q.Maximum.Sub(q.ideal).Max(none))
	if q.Children == nil && !l.balance {
		// Nothing is killed to take a leaf past both its guarantee and what it already has.
		accepted = l.Smaller(accepted, l.Larger(l.Larger(q.Used, q.Guarantee).Sub(q.ideal), none))
	}
	accepted = accepted.Max(none).Min(offer)
	q.ideal = q.ideal.Add(accepted)
	return accepted
}

// setExcess works out what each sibling holds above its ideal, scaled down to the round's allowance.
// See TempQueuePerPartition.assignPreemption.
func (l *level) setExcess(siblings []*Queue, allowance cluster.Resources) {
	var all cluster.Resources
	for _, q := range siblings {
		if l.Compare(q.Used, q.ideal) > 0 {
			all = all.Add(q.Used.Sub(q.ideal))
		}
	}
	factor := float32(1)
	if l.Compare(all, allowance) > 0 {
		factor = float32(l.Share(allowance) / l.Share(all))
	}
	for _, q := range siblings {
		q.excess = none
		used := q.Used.Sub(q.Killable)
		if keep := l.Larger(l.Smaller(q.Used.Add(q.Pending), q.Guarantee), q.ideal); l.Compare(used, keep) > 0 {
			q.excess = used.Sub(keep).Scale(float64(factor))
		}
	}
}
