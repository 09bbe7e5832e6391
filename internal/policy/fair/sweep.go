package fair

import (
	"cmp"
	"slices"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
)

// level is the first node with a given amount of free memory.
type level struct {
	free cluster.MB
	node *cluster.Node
}

// PlanSweep lists the nodes with room for a minimum allocation, most free memory first. Hadoop sorts them
// into a set, so of those with the same free memory a sweep reaches only one. See FairScheduler.continuousSchedulingAttempt.
func (v *view) PlanSweep(random uint64, sweep *allocator.Sweep) {
	all := v.cluster.Nodes()
	if v.config.SweepAll {
		*sweep = allocator.Sweep{Nodes: all, Start: int(random % uint64(max(len(all), 1))), Visits: len(all), WholePass: v.config.AssignMultiple}
		return
	}
	// Most nodes repeat a level, and this small table drops them before the sort has to.
	var recent [251]cluster.MB
	levels, least := v.levels[:0], max(1, v.config.Minimum.Memory)
	for _, node := range all {
		if free := node.Size.Memory - node.Used().Memory; free >= least && recent[int(free)%len(recent)] != free {
			recent[int(free)%len(recent)], levels = free, append(levels, level{free, node})
		}
	}
	slices.SortFunc(levels, func(a, b level) int { return cmp.Or(cmp.Compare(b.free, a.free), cmp.Compare(a.node.ID, b.node.ID)) })
	nodes := sweep.Nodes[:0]
	for i, l := range levels {
		if (i == 0 || l.free != levels[i-1].free) && v.config.Minimum.FitsIn(l.node.Free()) {
			nodes = append(nodes, l.node)
		}
	}
	v.levels, *sweep = levels, allocator.Sweep{Nodes: nodes, Visits: len(nodes), Sorted: true, WholePass: true}
}
