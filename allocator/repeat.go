package allocator

import (
	"cmp"
	"slices"
	"time"

	"allocbench/allocator/cluster"
)

// repetition passes the simulated sweeps in which every proposal is one that the committer is known to turn
// down. Those take the threads' time and are counted, but need neither the policy nor steps of their own.
type repetition struct {
	view       Repeater
	candidates *candidateNodes
	queue      *commitThread
	sweepers   []*sweeper
	asks       []*cluster.Ask // by partition: what an offer of a node with room proposes to reserve for, if anything
}

// begins reports whether nothing else can happen until the cluster changes.
func (r *repetition) begins() bool {
	if !r.view.Repeats() {
		return false
	}
	r.asks = r.asks[:0]
	for partition := range cluster.Partition(len(r.candidates.hints)) {
		ask, below := r.view.Repeated(partition)
		if r.candidates.hints[partition].Largest() >= below {
			return false
		}
		r.asks = append(r.asks, ask)
	}
	return !slices.ContainsFunc(r.queue.backlog[r.queue.head:], func(q queued) bool {
		return q.Action != cluster.Reserve || q.Ask != r.asks[q.Node.Partition]
	})
}

// catchUp takes the steps before a time, in the order that the simulation would.
func (r *repetition) catchUp(before time.Duration) {
	for {
		first := slices.MinFunc(r.sweepers, func(a, b *sweeper) int { return cmp.Compare(a.due(), b.due()) })
		if first.due() >= before {
			break
		}
		until := before
		for _, other := range r.sweepers {
			if other != first {
				until = min(until, other.due())
			}
		}
		r.sweep(first, max(until, first.due()+1))
	}
	r.queue.turnDown(before)
}

// sweep takes a sweeper's steps before a time, as far as the end of one sweep.
func (r *repetition) sweep(s *sweeper, until time.Duration) {
	if !s.open {
		if r.queue.turnDown(s.origin + 1); !s.start() {
			return
		}
	}
	// Nobody looks at the backlog before then.
	unseen := min(until, s.origin+s.period(len(s.sweep.Nodes)))
	for now := s.due(); now < until && s.visit < s.sweep.Visits; now = s.due() {
		node := s.node(s.visit)
		s.skipTo(s.visit + 1)
		if r.candidates.latest[node.ID] <= 0 || r.asks[node.Partition] == nil {
			continue
		}
		if done := s.attempt(now); done < unseen {
			r.queue.countTurnedDown()
		} else {
			r.queue.add(done, &cluster.Proposal{Action: cluster.Reserve, Locality: cluster.OffSwitch, Ask: r.asks[node.Partition], Node: node})
		}
	}
	if s.visit >= s.sweep.Visits {
		s.end()
	}
}
