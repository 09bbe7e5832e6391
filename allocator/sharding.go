package allocator

import "allocbench/allocator/cluster"

// maxLocalSweeps is how many sweeps in a row a worker may keep to its shard. The next covers the
// whole cluster, so nobody depends on one worker for long.
const maxLocalSweeps = 128

// sharding keeps a worker to its own shard and its own run of the nodes, while that changes only when
// containers are granted and not to whom. Cores that share accounts spend their time fetching them
// from each other.
type sharding struct {
	cluster       *cluster.Cluster
	shard         *cluster.Shard
	local, global *Placer

	streak  int   // local sweeps in a row
	granted int64 // by local sweeps, before the last one
}

// plan fills in the next sweep and returns the placer to make it with.
func (s *sharding) plan(random uint64, sweep *Sweep) *Placer {
	nodes, shards := len(s.cluster.Nodes()), len(s.cluster.Shards())
	grantedNothing := s.streak > 0 && s.local.counts.Grants == s.granted
	if grantedNothing || s.streak == maxLocalSweeps || nodes < shards || !s.cluster.RoomForAll() {
		s.streak = 0
		s.global.planSweep(random, sweep)
		return s.global
	}
	s.streak, s.granted = s.streak+1, s.local.counts.Grants
	s.local.unseen = max(0, s.cluster.Pending()-s.shard.Pending())
	s.local.planSweep(random, sweep)
	nodes = len(sweep.Nodes)
	sweep.Nodes = sweep.Nodes[nodes*s.shard.Number/shards : nodes*(s.shard.Number+1)/shards]
	sweep.Visits = len(sweep.Nodes)
	sweep.Start %= max(1, sweep.Visits)
	return s.local
}
