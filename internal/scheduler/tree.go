package scheduler

import (
	"fmt"
	"math"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
)

// NamedQueues are the queues that a load submits to. An empty name is the default queue.
type NamedQueues struct {
	Traced, Listed []string // by a trace, and by the applications listed beside it
	Nodes          []cluster.NodeSpec
	Extras         cluster.Extras
	At             input.Place
}

// Leaf is a queue that takes applications.
type Leaf struct {
	Name   string  // as an application gives it
	Weight float64 // its share of the cluster, relative to the other leaves
}

// Tree is the queues that benchrun declares when the settings have none.
type Tree struct {
	Name, Path string
	Weight     float64 // of its leaves together
	IsLeaf     bool
	Children   []*Tree
	byName     map[string]*Tree
}

// NewTree returns a root with leaves of equal weight.
func NewTree(leaves ...string) *Tree {
	root := &Tree{Path: "root", byName: map[string]*Tree{}}
	for _, leaf := range leaves {
		root.Add(leaf, 1)
	}
	return root
}

// NumberedTree returns leaves q1 to qN, whose weights fall with the square root of their number.
// From 20 leaves on, they are divided among parents g1, g2 and so on.
func NumberedTree(count int) *Tree {
	const leavesPerParent = 10
	root, parents := NewTree(), count/leavesPerParent
	for i := range count {
		path := fmt.Sprint("q", i+1)
		if parents > 1 {
			path = fmt.Sprint("g", i%parents+1, ".", path)
		}
		root.Add(path, 1/math.Sqrt(float64(i+1)))
	}
	return root
}

// Add adds a leaf by its path below q, and reports false if a queue would be both leaf and parent.
func (q *Tree) Add(path string, weight float64) bool {
	q.Weight += weight
	name, rest, deeper := strings.Cut(path, ".")
	child := q.byName[name]
	if child == nil {
		child = &Tree{Name: name, Path: q.Path + "." + name, IsLeaf: !deeper, byName: map[string]*Tree{}}
		q.byName[name], q.Children = child, append(q.Children, child)
	}
	if !deeper {
		child.Weight += weight
		return child.IsLeaf
	}
	return !child.IsLeaf && child.Add(rest, weight)
}

// Parents calls visit for each queue that has children, from q down, with their names as a list setting.
func (q *Tree) Parents(visit func(parent *Tree, children string)) {
	if len(q.Children) == 0 {
		return
	}
	names := make([]string, len(q.Children))
	for i, child := range q.Children {
		names[i] = child.Name
	}
	visit(q, strings.Join(names, ","))
	for _, child := range q.Children {
		child.Parents(visit)
	}
}
