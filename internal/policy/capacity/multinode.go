package capacity

import (
	"cmp"
	"slices"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/atom"
)

// nodeSorter publishes the nodes, least allocated first, as they stood at its last tick.
type nodeSorter struct {
	interval time.Duration
	next     time.Duration
	sorted   atom.Pointer[[]*cluster.Node]
}

func (s *nodeSorter) configure(config *Config) {
	s.next = allocator.Never
	s.sorted.Swap(new([]*cluster.Node))
	for q := range config.Queues() {
		if config.MultiNode && q.NodeSorting.LeastAllocated && q.NodeSorting.Interval > 0 {
			s.next, s.interval = 0, q.NodeSorting.Interval
		}
	}
}

func (s *nodeSorter) tick(now time.Duration, state *cluster.Cluster) {
	if now < s.next {
		return
	}
	s.next += s.interval
	nodes := slices.Clone(state.Nodes())
	slices.SortFunc(nodes, leastAllocatedFirst)
	s.sorted.Swap(&nodes)
}

func leastAllocatedFirst(a, b *cluster.Node) int {
	return cmp.Or(compareAmounts(a.Used(), b.Used()), cmp.Compare(a.ID, b.ID))
}

// planMultiNode shortens or lengthens a sweep in which a visit stands for its node's whole partition.
func (v *view) planMultiNode(sweep *allocator.Sweep) {
	switch v.config.Rules.MultiNodeSweep {
	case SweepPartitions:
		sweep.Visits = min(len(v.policy.cluster.Labels())+1, 2*len(sweep.Nodes))
	case SweepNodesOfPartitions:
		sweep.Visits = 2 * len(sweep.Nodes)
	}
}

// multiNode is a partitionView's state under multi-node placement.
type multiNode struct {
	// revisited is how many nodes the present attempt has looked at for reservations. Hadoop deals
	// with them all in one attempt, which here takes a proposal each.
	revisited int
	// reReserving says that the next attempt matters even if it places nothing, because it may re-reserve a
	// reservation whose re-reservations still count for something.
	reReserving bool
	byUsage     []*cluster.Node // for policies that sort at each attempt
}

// proposeAnywhere makes one attempt on the partition of the node offered, reservations first.
// See CapacityScheduler.allocateContainersOnMultiNodes.
func (pv *partitionView) proposeAnywhere(offered *cluster.Node, p *cluster.Proposal) {
	nodes := pv.policy.cluster.Nodes()
	pv.reReserving = pv.revisited > 0
	revisits, places := pv.multiNodeSteps()
	if revisits && !pv.tree.Root.Own.usage.Reserved.Used().IsZero() {
		for pv.revisited < len(nodes) {
			node := nodes[pv.revisited]
			pv.revisited++
			if r := node.Reservation(); r != nil && pv.isCandidate(node) {
				if pv.revisit(r, p); p.Action != cluster.Nothing {
					pv.reReserving = true
					return
				}
				pv.reReserving = pv.reReserving || pv.reReservationsMatter(r)
			}
		}
	}
	if pv.revisited = 0; pv.borrowers != nil {
		pv.borrowers.reReserving = false // this view has seen to the partition's reservations
	}
	// A partition of one node is treated as without multi-node placement.
	unusable := offered.Reservation() != nil || !pv.config.Minimum.FitsIn(offered.Free())
	switch {
	case !places:
	case unusable && offered.Size == pv.Total:
		pv.leastUseful = pv.config.Minimum.Memory // it can gain room with no change to any application
	default:
		pv.offer(offered, p)
	}
}

func (pv *partitionView) isCandidate(node *cluster.Node) bool {
	return node.Partition == pv.partition && node.Heard()
}

// reReservationsMatter reports whether more re-reservations could let r's ask hold more than it may now. It answers
// only for the ask's first reservation.
func (pv *partitionView) reReservationsMatter(r *cluster.Reservation) bool {
	held := r.Ask.Reservations()
	if len(held) == 0 || held[0] != r {
		return false
	}
	most, reachable := pv.reReservationsNeeded(r.Ask, len(held), 1)
	reached, _ := r.Ask.ReReserved(pv.attempt.now, most)
	return reachable && !reached
}

// uncount takes back from a pass what it was charged for a reservation, and lets it go on.
func uncount(pass *allocator.Pass, p *cluster.Proposal) bool {
	if p.Action == cluster.Grant {
		pass.Grants--
		if p.Locality == cluster.OffSwitch {
			pass.OffSwitch--
		}
	}
	return true
}

// offerAnywhere tries an ask on the queue's candidates in turn, and takes the first with room even
// if it is reserved, which the commit then refuses. Failing that, the last one decides the outcome.
// See RegularContainerAllocator.allocate.
func (pv *partitionView) offerAnywhere(ask *cluster.Ask, shortfall cluster.Resources) outcome {
	a := &pv.attempt
	a.leastUseful = 1 // the candidates change with time
	sorting := queueOf(ask.App.Queue).NodeSorting
	result := nextAsk
	for _, node := range pv.candidates(sorting) {
		if !pv.isCandidate(node) {
			continue
		}
		a.proposal.Action = cluster.Nothing
		if result = pv.offerAsk(ask, node, shortfall); a.proposal.Action == cluster.Grant || !sorting.LeastAllocated ||
			result == placed && pv.config.Rules.ReservationStopsOthers {
			break
		}
	}
	return result
}

func (pv *partitionView) candidates(sorting NodeSorting) []*cluster.Node {
	nodes := pv.policy.cluster.Nodes()
	switch {
	case !sorting.LeastAllocated:
		return nodes
	case sorting.Interval > 0:
		return *pv.policy.nodeSorter.sorted.Load()
	case pv.byUsage == nil: // the view lasts only as long as the nodes stay the same
		pv.byUsage = slices.Clone(nodes)
	}
	slices.SortFunc(pv.byUsage, leastAllocatedFirst)
	return pv.byUsage
}
