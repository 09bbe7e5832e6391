package capacity

import (
	"cmp"
	"slices"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/atom"
)

// nodeSorter publishes the nodes, least allocated first, as they stood at its last tick.
type nodeSorter struct {
	interval time.Duration
	next     time.Duration
	order    usageOrder
	sorted   atom.Pointer[[]*cluster.Node]
}

func (s *nodeSorter) configure(config *Config) {
	s.next = allocator.Never
	s.sorted.Swap(new([]*cluster.Node))
	for q := range config.Queues() {
		if config.MultiNode && q.NodeSorting.LeastAllocated && q.NodeSorting.Interval > 0 {
			s.next, s.interval = 0, q.NodeSorting.Interval
		}
	}
}

func (s *nodeSorter) tick(now time.Duration, state *cluster.Cluster) {
	if now < s.next {
		return
	}
	s.next += s.interval
	if s.order.update(state.Nodes()) {
		s.sorted.Swap(new(s.order.appendTo(nil)))
	}
}

// usageOrder keeps nodes least allocated first. An update sorts only those whose usage has changed.
type usageOrder struct {
	of            []*cluster.Node // as the cluster listed them
	nodes, change []nodeUsage
}

type nodeUsage struct {
	node *cluster.Node
	used cluster.Resources
}

func leastAllocatedFirst(a, b nodeUsage) int {
	if a.used == b.used {
		return cmp.Compare(a.node.ID, b.node.ID)
	}
	return compareAmounts(a.used, b.used)
}

// update reports whether the order may have changed.
func (o *usageOrder) update(all []*cluster.Node) bool {
	kept, changed := o.nodes[:0], o.change[:0]
	same := slices.Equal(o.of, all)
	if o.of = all; !same {
		for _, node := range all {
			changed = append(changed, nodeUsage{node, node.Used()})
		}
	}
	for i := 0; same && i < len(o.nodes); i++ {
		if entry := &o.nodes[i]; entry.node.Used() == entry.used {
			kept = append(kept, *entry)
		} else {
			changed = append(changed, nodeUsage{entry.node, entry.node.Used()})
		}
	}
	slices.SortFunc(changed, leastAllocatedFirst)
	o.nodes, o.change = append(kept, changed...), changed
	// Merge the two from their ends.
	for k, c := len(kept), len(changed); c > 0; c-- {
		at, _ := slices.BinarySearchFunc(o.nodes[:k], changed[c-1], leastAllocatedFirst)
		copy(o.nodes[at+c:], o.nodes[at:k])
		k, o.nodes[at+c-1] = at, changed[c-1]
	}
	return !same || len(changed) > 0
}

func (o *usageOrder) appendTo(list []*cluster.Node) []*cluster.Node {
	list = slices.Grow(list, len(o.nodes))
	for i := range o.nodes {
		list = append(list, o.nodes[i].node)
	}
	return list
}
