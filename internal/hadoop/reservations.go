package hadoop

import (
	"regexp"
	"strconv"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoop/yarn"
)

var reservationLine = regexp.MustCompile(`: Reserved container container_(\d+)_(\d+)_\S+ on node host: (\S+) |: Application \S+ unreserved +on node host: (\S+) `)

// ReservedNodes returns the application that holds each reserved node. They are logged only in
// lock-step, and otherwise it finds none. The map is valid until the next call.
func (s *Session) ReservedNodes() (map[cluster.NodeID]cluster.AppID, error) {
	log, err := s.reservationLog.Next()
	for _, match := range reservationLine.FindAllStringSubmatch(string(log), -1) {
		if match[4] != "" {
			delete(s.reservedFor, s.hosts[match[4]])
			continue
		}
		started, _ := strconv.ParseInt(match[1], 10, 64)
		sequence, _ := strconv.ParseInt(match[2], 10, 32)
		if a := s.byHadoop[yarn.AppID{Cluster: started, Sequence: int32(sequence)}]; a != nil {
			s.reservedFor[s.hosts[match[3]]] = a.id
		}
	}
	for id := range s.reservedFor {
		if s.nodes[id].gone { // the Capacity Scheduler logs nothing when a reserved node leaves
			delete(s.reservedFor, id)
		}
	}
	return s.reservedFor, err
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
