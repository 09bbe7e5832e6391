package allocator

import "allocbench/allocator/cluster"

// homeSweeps is how many sweeps in a row a worker may keep to its turf. The next covers the whole
// cluster, so nobody depends on one worker for long.
const homeSweeps = 128

// homing keeps a worker to its own turf and its own share of the nodes, while that changes only when
// containers are granted and not to whom. Cores that share accounts spend their time fetching them
// from each other.
type homing struct {
	books        *cluster.Cluster
	turf         *cluster.Shard
	home, abroad *Placer

	streak  int   // home sweeps in a row
	granted int64 // at home, before the last sweep there
}

// plan fills in the next sweep and returns the placer to make it with.
func (h *homing) plan(random uint64, sweep *Sweep) *Placer {
	nodes, turfs := len(h.books.Nodes()), len(h.books.Shards())
	fruitless := h.streak > 0 && h.home.counts.Grants == h.granted
	if fruitless || h.streak == homeSweeps || nodes < turfs || !h.books.RoomForAll() {
		h.streak = 0
		h.abroad.view.PlanSweep(random, sweep)
		return h.abroad
	}
	h.streak, h.granted = h.streak+1, h.home.counts.Grants
	h.home.unseen = max(0, h.books.Pending()-h.turf.Pending())
	h.home.view.PlanSweep(random, sweep)
	nodes = len(sweep.Nodes)
	sweep.Nodes = sweep.Nodes[nodes*h.turf.Number/turfs : nodes*(h.turf.Number+1)/turfs]
	sweep.Visits = len(sweep.Nodes)
	sweep.Start %= max(1, sweep.Visits)
	return h.home
}
