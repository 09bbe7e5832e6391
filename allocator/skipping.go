package allocator

import (
	"cmp"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
)

// Pace is how an allocator uses heartbeats, which says which of them a simulation may skip.
type Pace uint8

// The paces.
const (
	EveryHeartbeat Pace = iota // unknown: deliver them all
	OnHeartbeats               // a heartbeat is an offer of its node, and nothing more
	NoHeartbeats               // heartbeats place nothing
)

// PaceOf returns an allocator's pace.
func PaceOf(a Allocator) Pace {
	switch a := a.(type) {
	case heartbeats:
		return OnHeartbeats
	case *async:
		if a.heartbeats == nil {
			return NoHeartbeats
		}
		return OnHeartbeats
	}
	return EveryHeartbeat
}

// Skipper is a simulated worker that need not be stepped while its steps would change nothing.
// Those steps must be passed with CatchUp before anything else changes the books.
type Skipper interface {
	Worker
	// Next returns when the first step that might matter is due, if the books stay as they are.
	Next() time.Duration
	// CatchUp passes the steps that are due before a time.
	CatchUp(before time.Duration)
}

func (s *sweeper) Next() time.Duration {
	if s.prospects == nil {
		return s.due()
	}
	need := s.prospects.LeastUsefulSize()
	if s.prospects.rooms.Largest() < need {
		return Never
	}
	if !s.open {
		return s.origin
	}
	// An answer stands until a node gains room. If its node has lost it, the visit is merely fruitless.
	question := search{need, s.finished, s.prospects.gains}
	if question != s.searched || s.found < s.visit || need == 0 {
		s.searched, s.found = question, s.promising(need)
	}
	return s.timeOf(s.found)
}

// search is what the answer of promising depends on.
type search struct {
	need         cluster.MB
	sweep, gains uint64
}

// promising returns the next visit of the open sweep that might matter, or else its last.
func (s *sweeper) promising(need cluster.MB) int {
	nodes, last := s.sweep.Nodes, s.sweep.Visits-1
	if s.sweep.Sorted {
		visit := s.visit
		for visit < last && s.prospects.room(s.node(visit)) < need {
			visit++
		}
		return visit
	}
	from := (s.sweep.Start + s.visit) % len(nodes)
	to := len(nodes)
	if place, found := s.prospects.rooms.After(order.Position{Node: idAt(nodes, from) - 1}, need); found {
		to = indexOf(nodes, place.Node)
	}
	if to == len(nodes) {
		if place, found := s.prospects.rooms.After(order.Position{Node: -1}, need); found {
			to += indexOf(nodes, place.Node)
		} else {
			return last
		}
	}
	return min(s.visit+to-from, last)
}

// gapless reports whether each node's index is its ID. Knowing that saves looking at the node.
func gapless(nodes []*cluster.Node) bool { return int(nodes[len(nodes)-1].ID) == len(nodes)-1 }

func idAt(nodes []*cluster.Node, index int) cluster.NodeID {
	if gapless(nodes) {
		return cluster.NodeID(index)
	}
	return nodes[index].ID
}

// indexOf returns where a node is, or would be, among nodes in order of ID.
func indexOf(nodes []*cluster.Node, id cluster.NodeID) int {
	if int(id) < len(nodes) && gapless(nodes) {
		return int(id)
	}
	i, _ := slices.BinarySearchFunc(nodes, id, func(n *cluster.Node, id cluster.NodeID) int { return cmp.Compare(n.ID, id) })
	return i
}

func (s *sweeper) skipTo(visit int) {
	s.placer.counts.Offers += int64(visit - s.visit)
	s.visit = visit
}

func (s *sweeper) CatchUp(before time.Duration) {
	for s.due() < before {
		switch {
		case s.open && s.timeOf(s.sweep.Visits-1) >= before:
			s.skipTo(int(ceilDiv(before-s.origin, s.placer.costs.Visit)))
		case s.open:
			s.skipTo(s.sweep.Visits)
			s.end()
		case s.backedUp():
			s.origin += ceilDiv(before-s.origin, backlogPause) * backlogPause
		default:
			// The books have stood still, so one plan gives the length of every sweep passed.
			s.begin()
			if whole := (before - s.origin - 1) / s.period(len(s.sweep.Nodes)); whole > 0 {
				s.origin += whole * s.period(len(s.sweep.Nodes))
				s.finished += uint64(whole)
				s.placer.counts.Offers += int64(whole) * int64(s.sweep.Visits)
				s.begin()
			}
			if s.sweep.Visits == 0 {
				s.end()
			}
		}
	}
}

func ceilDiv(a, b time.Duration) time.Duration { return (a + b - 1) / b }
