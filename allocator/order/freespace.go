package order

import (
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/grow"
)

// Position is a position in a [FreeSpaceIndex]: by At, then by Node.
type Position struct {
	At   int64
	Node cluster.NodeID
}

func (p Position) less(o Position) bool { return p.At < o.At || (p.At == o.At && p.Node < o.Node) }

// FreeSpaceIndex holds nodes in the order that they are offered, and finds the next one with enough room in
// O(log n), which is how fruitless offers are skipped. The nodes lie in short sorted blocks, under a
// tree of the blocks' largest free space that is small enough to stay in the processor's cache.
type FreeSpaceIndex struct {
	blocks []*block
	starts []Position   // no place in a block is before its start; the first block's means nothing
	tree   []cluster.MB // entry 1 is the root, and the second half has one entry for each block
	byNode []*block     // by NodeID
}

const blockSize = 32

type block struct {
	index, count int
	most         cluster.MB // the largest free space
	nodes        [blockSize]cluster.NodeID
	free         [blockSize]cluster.MB
	ats          [blockSize]int64
}

const noSpace cluster.MB = -cluster.Boundless

func (b *block) place(i int) Position { return Position{b.ats[i], b.nodes[i]} }

// past returns the index of the first place after p.
func (b *block) past(p Position) (i int) {
	for i < b.count && !p.less(b.place(i)) {
		i++
	}
	return i
}

// take copies the entries of another block, or of this one, from an index on, and ends with them.
func (b *block) take(at int, source *block, from int) {
	copy(b.nodes[at:], source.nodes[from:source.count])
	copy(b.free[at:], source.free[from:source.count])
	b.count = at + copy(b.ats[at:], source.ats[from:source.count])
}

func (b *block) largest() cluster.MB {
	largest := noSpace
	for _, space := range b.free[:b.count] {
		largest = max(largest, space)
	}
	return largest
}

// Put adds a node, or moves it, and sets its free space.
func (r *FreeSpaceIndex) Put(p Position, space cluster.MB) {
	r.byNode = grow.To(r.byNode, int(p.Node))
	if b := r.byNode[p.Node]; b != nil {
		i := slices.Index(b.nodes[:b.count], p.Node)
		old := b.free[i]
		if b.ats[i] == p.At {
			b.free[i] = space
			r.replaced(b, old, space)
			return
		}
		if b.take(i, b, i+1); b.count > 0 {
			r.replaced(b, old, noSpace)
		} else {
			r.blocks, r.starts = slices.Delete(r.blocks, b.index, b.index+1), slices.Delete(r.starts, b.index, b.index+1)
			r.rebuildTree()
		}
	}
	b := r.blockWithSpace(p)
	i := b.past(p)
	b.take(i+1, b, i)
	b.nodes[i], b.free[i], b.ats[i], r.byNode[p.Node] = p.Node, space, p.At, b
	r.replaced(b, noSpace, space)
}

func (r *FreeSpaceIndex) blockOf(p Position) *block {
	// Most searches start from a node's own place.
	if uint(p.Node) < uint(len(r.byNode)) {
		if b := r.byNode[p.Node]; b != nil && b.count > 0 && !p.less(b.place(0)) && !b.place(b.count-1).less(p) {
			return b
		}
	}
	low, high := 0, len(r.starts)
	for high-low > 1 {
		if middle := (low + high) / 2; p.less(r.starts[middle]) {
			high = middle
		} else {
			low = middle
		}
	}
	return r.blocks[low]
}

// blockWithSpace returns the block that p belongs in, first splitting it if it is full.
func (r *FreeSpaceIndex) blockWithSpace(p Position) *block {
	if len(r.blocks) == 0 {
		r.blocks, r.starts = []*block{{most: noSpace}}, []Position{p}
		r.rebuildTree()
	}
	b := r.blockOf(p)
	if b.count < blockSize {
		return b
	}
	upper := new(block)
	upper.take(0, b, blockSize/2)
	b.count = blockSize / 2
	for _, node := range upper.nodes[:upper.count] {
		r.byNode[node] = upper
	}
	r.blocks, r.starts = slices.Insert(r.blocks, b.index+1, upper), slices.Insert(r.starts, b.index+1, upper.place(0))
	b.most, upper.most = b.largest(), upper.largest()
	r.rebuildTree()
	return r.blockOf(p)
}

// rebuildTree rebuilds the tree after a block has come or gone, which is once in many moves.
func (r *FreeSpaceIndex) rebuildTree() {
	leaves := 1
	for leaves < len(r.blocks) {
		leaves *= 2
	}
	r.tree = slices.Grow(r.tree[:0], 2*leaves)[:2*leaves]
	for i := range leaves {
		r.tree[leaves+i] = noSpace
	}
	for i, b := range r.blocks {
		b.index, r.tree[leaves+i] = i, b.most
	}
	for i := leaves - 1; i > 0; i-- {
		r.tree[i] = max(r.tree[2*i], r.tree[2*i+1])
	}
}

// replaced brings the tree up to date after one node's free space in a block has changed.
func (r *FreeSpaceIndex) replaced(b *block, old, space cluster.MB) {
	switch {
	case space > b.most:
		b.most = space
	case old == b.most && space < old:
		b.most = b.largest()
	default:
		return
	}
	for i, most := len(r.tree)/2+b.index, b.most; i > 0 && r.tree[i] != most; i /= 2 {
		r.tree[i] = most
		most = max(most, r.tree[i^1])
	}
}

// Largest returns the largest free space of all.
func (r *FreeSpaceIndex) Largest() cluster.MB {
	if len(r.tree) == 0 {
		return noSpace
	}
	return r.tree[1]
}

// After returns the first place past p whose node has at least need.
func (r *FreeSpaceIndex) After(p Position, need cluster.MB) (Position, bool) {
	if r.Largest() < need {
		return Position{}, false
	}
	b := r.blockOf(p)
	if b.most >= need {
		for i := b.past(p); i < b.count; i++ {
			if b.free[i] >= need {
				return b.place(i), true
			}
		}
	}
	// Climb to the first subtree on the right that has the room, then take its leftmost such block.
	leaves := len(r.tree) / 2
	at := leaves + b.index
	for ; at&1 == 1 || r.tree[at+1] < need; at /= 2 {
		if at == 1 {
			return Position{}, false
		}
	}
	for at++; at < leaves; {
		if at *= 2; r.tree[at] < need {
			at++
		}
	}
	b = r.blocks[at-leaves]
	return b.place(slices.IndexFunc(b.free[:b.count], func(space cluster.MB) bool { return space >= need })), true
}
