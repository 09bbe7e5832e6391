package capacity

import (
	"slices"

	"allocbench/allocator/cluster"
)

// enforceLabel returns the label that a request is served with, given its application's.
// See SchedulerUtils.enforcePartitionExclusivity.
func (c *Config) enforceLabel(requested, submitted string) string {
	if slices.Contains(c.EnforcedLabels, submitted) || slices.Contains(c.EnforcedLabels, requested) {
		return submitted
	}
	return requested
}

// inOrder reports whether an application is in the order that its leaf keeps for this partition's nodes.
// See FifoOrderingPolicyWithExclusivePartitions.getAssignmentIterator.
func (pv *partitionView) inOrder(a *appView) bool {
	separate := a.Leaf.Own.config.SeparateLabels
	if len(separate) == 0 {
		return true
	}
	label := pv.policy.cluster.Labels()[pv.partition]
	return a.Label == label || !slices.Contains(separate, a.Label) && !slices.Contains(separate, label)
}

// borrowing reports whether the view offers a shared partition's nodes to asks for the default one. That is
// Hadoop's IGNORE_PARTITION_EXCLUSIVITY mode, in which no queue's labels, maximum or user-limit-factor count.
func (pv *partitionView) borrowing() bool { return pv.asked != pv.partition }

// forBorrowing returns a partition's layout with every queue open to all of it. See AbstractCSQueue.getCurrentLimitResource.
func (s partitionLayout) forBorrowing() *partitionLayout {
	s.queues = slices.Clone(s.queues)
	for i := range s.queues {
		s.queues[i].Maximum = s.Total
	}
	return &s
}

// viewFor returns the view under whose rules a proposal was made.
func (v *view) viewFor(p *cluster.Proposal) *partitionView {
	pv := v.byPartition[p.Node.Partition]
	if p.Ask.Partition != pv.partition {
		return pv.borrowers
	}
	return pv
}

// mayUsePartition counts an offer to an ask for the default partition. Before it borrows, the ask has to miss
// as many as there are nodes. See RegularContainerAllocator.preCheckForNodeCandidateSet.
func (pv *partitionView) mayUsePartition(ask *cluster.Ask, node *cluster.Node) bool {
	if !pv.shares || pv.asked != 0 {
		return true
	}
	// Counting stops there, so that further offers can be skipped.
	if !pv.waitedToBorrow(ask) {
		ask.MissedInPartition.Add(1)
		if pv.attempt.leastUseful = 1; pv.waitedToBorrow(ask) {
			pv.policy.cluster.DelayChanged(node)
		}
	}
	return !pv.borrowing() || pv.waitedToBorrow(ask)
}

func (v *view) waitedToBorrow(ask *cluster.Ask) bool {
	return int(ask.MissedInPartition.Load()) >= len(v.policy.cluster.Nodes())
}
