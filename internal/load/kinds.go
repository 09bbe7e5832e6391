package load

import "allocbench/allocator/cluster"

// Kind is the nodes of one size and label.
type Kind struct {
	Size    cluster.Resources `json:"size"`
	Label   string            `json:"label,omitempty"`
	Count   int               `json:"count"`
	Members []int             `json:"-"` // their indexes
}

// Kinds groups nodes, in the order in which each kind first comes.
func Kinds(nodes []cluster.NodeSpec) (kinds []Kind) {
	index := map[cluster.NodeSpec]int{}
	for i, node := range nodes {
		key := cluster.NodeSpec{Size: node.Size, Label: node.Label}
		if _, seen := index[key]; !seen {
			index[key], kinds = len(kinds), append(kinds, Kind{Size: node.Size, Label: node.Label})
		}
		kind := &kinds[index[key]]
		kind.Count, kind.Members = kind.Count+1, append(kind.Members, i)
	}
	return kinds
}
