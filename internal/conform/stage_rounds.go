package conform

import (
	"errors"
	"maps"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/sim"
	"allocbench/workloads"
)

const (
	drainWait      = 10 * time.Millisecond
	quietRounds    = 8 // without a grant end a drain
	maxDrainRounds = 200
)

func (s *stage) drain() error {
	for round, quiet := 0, 0; round < maxDrainRounds && quiet < quietRounds; round, quiet = round+1, quiet+1 {
		before := len(s.outcome.Grants)
		if err := errors.Join(s.side.Wait(drainWait), s.rounds(1)); err != nil {
			return err
		}
		if len(s.outcome.Grants) > before {
			quiet = -1
		}
	}
	return nil
}

func (s *stage) rounds(count int) error {
	for range count {
		s.round++
		for id, node := range s.nodes {
			if node.gone {
				continue
			}
			if err := s.heartbeat(cluster.NodeID(id)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *stage) heartbeat(id cluster.NodeID) error {
	before, err := s.side.ReservedNodes()
	if err != nil {
		return err
	}
	before, s.beating = maps.Clone(before), id // the side may reuse its map
	report := s.nodes[id].report
	s.nodes[id].report = sim.NodeReport{}
	stop, err := s.side.Heartbeat(s.side.Now(), id, report)
	if err != nil {
		return err
	}
	for _, container := range stop {
		s.exit(id, container, workloads.Lost)
	}
	if err := s.noteReservations(before); err != nil {
		return err
	}
	for _, app := range s.apps {
		// A call is a round trip, so a master that expects nothing makes one only once a round.
		if len(app.unsent)+app.pending() > 0 || int(id) == len(s.nodes)-1 {
			if err := s.allocate(app, nil); err != nil {
				return err
			}
		}
	}
	return s.settle()
}

func (s *stage) noteReservations(before map[cluster.NodeID]cluster.AppID) error {
	after, err := s.side.ReservedNodes()
	for id := range cluster.NodeID(len(s.nodes)) {
		was, wasReserved := before[id]
		is, isReserved := after[id]
		if wasReserved && (!isReserved || is != was) {
			s.outcome.Unreserved = append(s.outcome.Unreserved, s.claim(s.apps[was], id))
		}
		if isReserved && (!wasReserved || is != was) {
			s.outcome.Reservations = append(s.outcome.Reservations, s.claim(s.apps[is], id))
		}
	}
	return err
}
