package preempt

import (
	"cmp"
	"slices"

	"allocbench/allocator/cluster"
)

// reservedNode is a node whose reservation does not fit yet.
type reservedNode struct {
	*cluster.Reservation
	room       cluster.Resources    // free or killable
	candidates []*cluster.Container // of queues that owe something, newest first
	cost       float32              // what has to go, as a multiple of the reservation
}

// takeForReservations clears room on reserved nodes, the cheapest first. It takes nothing from a node
// where that would not be enough. See ReservedContainerCandidatesSelector.selectCandidates.
func (r *Round) takeForReservations(leaves []*Queue) {
	onNode, leafOf := map[*cluster.Node][]*cluster.Container{}, map[*cluster.Queue]*Queue{}
	for _, leaf := range leaves {
		if leaf.owed = r.owes(leaf); !r.positive(leaf.owed) || leaf.SharesName() { // Hadoop then cannot find it
			continue
		}
		live := containersOf(leaf.Apps(), func(c *cluster.Container) bool { return r.inPartition(c) && c.Node.Reservation() != nil })
		for _, c := range append(live, leaf.Stopping...) {
			if !c.Ask.Master && !c.Killable() {
				onNode[c.Node], leafOf[c.Ask.App.Queue] = append(onNode[c.Node], c), leaf
			}
		}
	}
	affordable := func(c *cluster.Container) bool {
		return r.Fits(c.Ask.Size, leafOf[c.Ask.App.Queue].owed) && r.Fits(c.Ask.Size, r.Allowed)
	}
	var nodes []reservedNode
	for _, node := range r.Nodes {
		if reservation := node.Reservation(); reservation != nil && len(onNode[node]) > 0 && !reservation.Ask.Size.FitsIn(r.Room(node)) {
			n := reservedNode{Reservation: reservation, room: r.Room(node), candidates: newestFirst(onNode[node])}
			if _, freed, enough := n.clear(affordable); enough {
				n.cost = r.Ratio(freed, reservation.Ask.Size)
				nodes = append(nodes, n)
			}
		}
	}
	slices.SortStableFunc(nodes, func(a, b reservedNode) int { return cmp.Compare(a.cost, b.cost) })
	for _, n := range nodes {
		victims, _, enough := n.clear(func(c *cluster.Container) bool {
			if !affordable(c) {
				return false
			}
			leaf := leafOf[c.Ask.App.Queue]
			leaf.owed, r.Allowed = leaf.owed.Sub(c.Ask.Size), r.Allowed.Sub(c.Ask.Size)
			return true
		})
		for _, c := range victims {
			if leaf := leafOf[c.Ask.App.Queue]; enough {
				r.choose(c)
				leaf.given = append(leaf.given, c.Ask)
			} else {
				leaf.owed = leaf.owed.Add(c.Ask.Size) // Hadoop does not give the round its allowance back
			}
		}
	}
}

// clear goes through the candidates until those that it may take make room for the reservation.
// See ReservedContainerCandidatesSelector.getPreemptionCandidatesOnNode.
func (n reservedNode) clear(mayTake func(*cluster.Container) bool) (victims []*cluster.Container, freed cluster.Resources, enough bool) {
	for _, c := range n.candidates {
		if !mayTake(c) {
			continue
		}
		if victims, freed = append(victims, c), freed.Add(c.Ask.Size); n.Ask.Size.FitsIn(n.room.Add(freed)) {
			return victims, freed, true
		}
	}
	return victims, freed, false
}
