package capacity

import (
	"cmp"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/grow"
)

// nodeIndex lets an attempt under multi-node placement go straight to the nodes of a partition that are
// reserved or have room. It is kept only by a view that is told of every change to a node.
type nodeIndex struct {
	changed   []*cluster.Node
	isChanged []bool // by node

	reserved []*cluster.Node // in order of ID

	sorted *[]*cluster.Node // the order of room
	place  []int            // by node: its entry in room, or 0
	// room is a tree of the most free memory: entry 1 is the root, and the second half has one for each node.
	room []cluster.MB
}

// NodeChanged implements [allocator.NodeWatcher].
func (v *view) NodeChanged(node *cluster.Node) {
	if v.toldOfNodes = true; v.layout != nil {
		if x := v.byPartition[node.Partition].nodes; x != nil {
			x.note(node)
		}
	}
}

func (x *nodeIndex) note(node *cluster.Node) {
	if x.isChanged = grow.To(x.isChanged, int(node.ID)); !x.isChanged[node.ID] {
		x.isChanged[node.ID], x.changed = true, append(x.changed, node)
	}
}

// indexedNodes returns the index, brought up to date, or nil if there is none.
func (pv *partitionView) indexedNodes() *nodeIndex {
	if !pv.toldOfNodes || pv.borrowing() {
		return nil
	}
	if pv.nodes == nil {
		pv.nodes = new(nodeIndex)
		for _, node := range pv.policy.cluster.Nodes() {
			if node.Partition == pv.partition {
				pv.nodes.note(node)
			}
		}
	}
	x := pv.nodes
	for _, node := range x.changed {
		x.isChanged[node.ID] = false
		if at, listed := findNode(x.reserved, node.ID); !listed && node.Reservation() != nil {
			x.reserved = slices.Insert(x.reserved, at, node)
		} else if listed && node.Reservation() == nil {
			x.reserved = slices.Delete(x.reserved, at, at+1)
		}
		if int(node.ID) < len(x.place) && x.place[node.ID] > 0 {
			at := x.place[node.ID]
			for x.room[at] = node.Free().Memory; at > 1; at /= 2 {
				x.room[at/2] = max(x.room[at], x.room[at^1])
			}
		}
	}
	x.changed = x.changed[:0]
	return x
}

func findNode(nodes []*cluster.Node, id cluster.NodeID) (int, bool) {
	return slices.BinarySearchFunc(nodes, id, func(n *cluster.Node, id cluster.NodeID) int { return cmp.Compare(n.ID, id) })
}

// follow puts room in the order of the sorter's latest tick.
func (x *nodeIndex) follow(sorted *[]*cluster.Node, partition cluster.Partition) {
	if x.sorted == sorted {
		return
	}
	leaves := 1
	for leaves <= len(*sorted) {
		leaves *= 2
	}
	x.sorted, x.room = sorted, slices.Grow(x.room[:0], 2*leaves)[:2*leaves]
	clear(x.room)
	clear(x.place)
	for i, node := range *sorted {
		if node.Partition == partition {
			x.place = grow.To(x.place, int(node.ID))
			x.place[node.ID], x.room[leaves+i] = leaves+i, node.Free().Memory
		}
	}
	for at := leaves - 1; at > 0; at-- {
		x.room[at] = max(x.room[2*at], x.room[2*at+1])
	}
}

// firstWithRoom returns the first place in the order, from a given one on, whose node has that much memory free.
// If there is none, it returns the number of nodes.
func (x *nodeIndex) firstWithRoom(from int, need cluster.MB) int {
	leaves := len(x.room) / 2
	at := leaves + from
	for ; x.room[at] < need; at++ {
		for ; at&1 == 1; at /= 2 {
			if at == 1 {
				return len(*x.sorted)
			}
		}
	}
	for at < leaves {
		if at *= 2; x.room[at] < need {
			at++
		}
	}
	return at - leaves
}
