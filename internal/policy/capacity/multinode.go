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

func (s *nodeSorter) tick(now time.Duration, books *cluster.Cluster) {
	if now < s.next {
		return
	}
	s.next += s.interval
	nodes := slices.Clone(books.Nodes())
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
		sweep.Visits = min(len(v.policy.books.Labels())+1, 2*len(sweep.Nodes))
	case SweepNodesOfPartitions:
		sweep.Visits = 2 * len(sweep.Nodes)
	}
}

// multiNode is a line's state under multi-node placement.
type multiNode struct {
	// revisited is how many nodes the present attempt has looked at for reservations. Hadoop deals
	// with them all in one attempt, which here takes a proposal each.
	revisited int
	// renewing says that the next attempt matters even if it places nothing, because it may renew a
	// reservation whose renewals still count for something.
	renewing bool
	byUsage  []*cluster.Node // for policies that sort at each attempt
}

// proposeAnywhere makes one attempt on the partition of the node offered, reservations first.
func (l *line) proposeAnywhere(offered *cluster.Node, p *cluster.Proposal) {
	nodes := l.policy.books.Nodes()
	l.renewing = l.revisited > 0
	if !l.tree.Root.Own.meter.Reserved.Used().IsZero() {
		for l.revisited < len(nodes) {
			node := nodes[l.revisited]
			l.revisited++
			if r := node.Reservation(); r != nil && l.isCandidate(node) {
				if l.revisit(r, p); p.Action != cluster.Nothing {
					l.renewing = true
					return
				}
				l.renewing = l.renewing || l.renewalsCount(r)
			}
		}
	}
	l.revisited = 0
	// A partition of one node is treated as without multi-node placement.
	unusable := offered.Reservation() != nil || !l.config.Minimum.FitsIn(offered.Free())
	switch {
	case unusable && offered.Size == l.Total:
		l.need = allocator.AlwaysOffer
	case !l.tree.Empty():
		l.offer(offered, p)
	}
}

func (l *line) isCandidate(node *cluster.Node) bool {
	return node.Partition == l.partition && node.Heard()
}

// renewalsCount reports whether more renewals could let r's ask hold more than it may now. It answers
// only for the ask's first reservation.
func (l *line) renewalsCount(r *cluster.Reservation) bool {
	held := r.Ask.Reservations()
	if len(held) == 0 || held[0] != r {
		return false
	}
	most, reachable := l.renewalsNeeded(r.Ask, len(held), 1)
	renewed, _ := r.Ask.Renewed(l.attempt.now, most)
	return reachable && !renewed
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
func (l *line) offerAnywhere(ask *cluster.Ask, shortfall cluster.Resources) outcome {
	a := &l.attempt
	a.need = 1 // the candidates change with time
	sorting := queueOf(ask.App.Queue).NodeSorting
	result := nextAsk
	for _, node := range l.candidates(sorting) {
		if !l.isCandidate(node) {
			continue
		}
		a.proposal.Action = cluster.Nothing
		if result = l.offerAsk(ask, node, shortfall); a.proposal.Action == cluster.Grant || !sorting.LeastAllocated {
			break
		}
	}
	return result
}

func (l *line) candidates(sorting NodeSorting) []*cluster.Node {
	nodes := l.policy.books.Nodes()
	switch {
	case !sorting.LeastAllocated:
		return nodes
	case sorting.Interval > 0:
		return *l.policy.nodeSorter.sorted.Load()
	case l.byUsage == nil: // a line lasts only as long as the nodes stay the same
		l.byUsage = slices.Clone(nodes)
	}
	slices.SortFunc(l.byUsage, leastAllocatedFirst)
	return l.byUsage
}
