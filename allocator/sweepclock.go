package allocator

import (
	"time"

	"allocbench/allocator/cluster"
)

// sweepClock is the [cluster.OfferClock] of simulated sweeps. A sweep offers each node that it
// reaches, whether or not it stops there.
type sweepClock []*sweeper

func (c sweepClock) Offers(list []*cluster.Reservation) (offers int64) {
	for _, s := range c {
		offers += int64(s.finished) * int64(len(list))
		if s.open {
			offers += int64(s.reached(list))
		}
	}
	return offers
}

// NotBefore looks no further than the open sweeps, since the next ones start at random.
func (c sweepClock) NotBefore(list []*cluster.Reservation, n int64) time.Duration {
	share := (n + int64(len(c)) - 1) / int64(len(c)) // one of them has to make at least this many
	earliest := Never
	for _, s := range c {
		earliest = min(earliest, s.timeToReach(list, share))
	}
	return earliest
}

// reached counts the listed nodes that the open sweep has passed.
func (s *sweeper) reached(list []*cluster.Reservation) (count int) {
	nodes := len(s.sweep.Nodes)
	end := s.sweep.Start + min(s.visit, nodes)
	if s.sweep.Sorted {
		for visit := range min(s.visit, nodes) {
			if _, listed := cluster.FindReserved(list, s.node(visit).ID); listed {
				count++
			}
		}
		return count
	}
	count = s.listedBefore(list, end) - s.listedBefore(list, s.sweep.Start)
	if end > nodes {
		count += s.listedBefore(list, end-nodes)
	}
	return count
}

// listedBefore counts the listed nodes that come before an index of the sweep's nodes.
func (s *sweeper) listedBefore(list []*cluster.Reservation, index int) int {
	if index >= len(s.sweep.Nodes) {
		return len(list)
	}
	count, _ := cluster.FindReserved(list, idAt(s.sweep.Nodes, index))
	return count
}

// timeToReach returns when the sweeper will pass n more of the listed nodes, or an earlier time.
func (s *sweeper) timeToReach(list []*cluster.Reservation, n int64) time.Duration {
	nodes := s.sweep.Nodes
	switch {
	case s.candidates == nil || s.sweep.Sorted || s.sweep.Visits < len(nodes):
		return 0
	case !s.open:
		return s.origin
	}
	nth := int64(s.reached(list)) + n - 1
	if nth >= int64(len(list)) {
		return s.timeOf(s.sweep.Visits - 1)
	}
	node := list[(s.listedBefore(list, s.sweep.Start)+int(nth))%len(list)].Node
	index := indexOf(nodes, node.ID)
	if index == len(nodes) || nodes[index] != node { // it joined after the sweep began
		return 0
	}
	return s.timeOf((index - s.sweep.Start + len(nodes)) % len(nodes))
}
