package hadoop

import (
	"errors"
	"regexp"
	"strconv"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoop/yarn"
)

// reservationLog follows the schedulers' log lines, since no interface says which nodes are reserved.
type reservationLog struct {
	offset int64
	holder map[cluster.NodeID]cluster.AppID
}

var reservationLine = regexp.MustCompile(`: Reserved container container_(\d+)_(\d+)_\S+ on node host: (\S+) |: Application \S+ unreserved +on node host: (\S+) `)

// ReservedNodes returns the application that holds each reserved node. It needs lock-step. The map
// is valid until the next call, and costs no round trip.
func (s *Session) ReservedNodes() (map[cluster.NodeID]cluster.AppID, error) {
	if !s.server.lockStep {
		return nil, errors.New("reserved nodes can be read only in lock-step")
	}
	r := &s.reservations
	log, err := s.server.LogSince(r.offset)
	if err != nil {
		return nil, err
	}
	r.offset += int64(len(log))
	if r.holder == nil {
		r.holder = map[cluster.NodeID]cluster.AppID{}
	}
	for _, match := range reservationLine.FindAllStringSubmatch(string(log), -1) {
		if match[4] != "" {
			delete(r.holder, s.hosts[match[4]])
			continue
		}
		started, _ := strconv.ParseInt(match[1], 10, 64)
		sequence, _ := strconv.ParseInt(match[2], 10, 32)
		if a := s.byHadoop[yarn.AppID{Cluster: started, Sequence: int32(sequence)}]; a != nil {
			r.holder[s.hosts[match[3]]] = a.id
		}
	}
	for id := range r.holder {
		if s.nodes[id].gone { // the Capacity Scheduler logs nothing when a reserved node leaves
			delete(r.holder, id)
		}
	}
	return r.holder, nil
}

// Reserved returns how much an accepted application has reserved in all.
func (s *Session) Reserved(id cluster.AppID) (cluster.Resources, error) {
	a := s.apps[id]
	if a == nil || a.counted {
		return cluster.Resources{}, nil
	}
	report, err := a.client.Report(a.attempt.App)
	return s.resources(report.Reserved), s.check(err)
}
