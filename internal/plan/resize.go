package plan

import (
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/load"
	"allocbench/internal/scenario"
)

// WithNodeCount puts the same load on more or fewer nodes. Each kind keeps its part of them, and at least one.
// Nodes are added after those that there are, and taken away evenly, so that racks keep their parts too.
func (p *Plan) WithNodeCount(total int) (*Plan, error) {
	kinds := load.Kinds(p.Nodes)
	if total < len(kinds) || total > load.MaxNodes {
		return nil, input.Errorf("%d kinds of node cannot make a cluster of %d", len(kinds), total)
	}
	counts := make([]int, len(kinds))
	for i, kind := range kinds {
		counts[i] = len(kind.Members)
	}
	var kept, added []int
	for i, share := range scenario.Apportion(counts, total) {
		for n, members := 0, kinds[i].Members; n < share; n++ {
			if n < len(members) {
				kept = append(kept, members[n*len(members)/min(share, len(members))])
			} else {
				added = append(added, members[n%len(members)])
			}
		}
	}
	slices.Sort(kept)
	d := p.draft()
	d.Nodes = make([]cluster.NodeSpec, 0, total)
	for _, node := range slices.Concat(kept, added) {
		d.Nodes = append(d.Nodes, p.Nodes[node])
	}
	return p.carrying(p, d)
}
