//go:build mutation

package conform

import (
	"testing"

	"allocbench/internal/mutant"
)

// TestTranscriptsCatchEachMutant breaks one rule of the model at a time. The transcript of the
// same name is the smallest found that shows it.
func TestTranscriptsCatchEachMutant(t *testing.T) {
	const capacity, local = "../policy/capacity/", "../local/"
	noBarrier := &mutant.Mutant{File: capacity + "barrier.go", Old: "return b.app != nil &&", New: "return false &&"}
	mutant.Kill(t, []mutant.Mutant{
		{
			Name: "off-switch-limit", File: capacity + "view.go",
			Old: "pass.OffSwitch < v.config.OffSwitchPerHeartbeat", New: "pass.OffSwitch <= v.config.OffSwitchPerHeartbeat",
		},
		{Name: "grants-per-heartbeat", File: capacity + "view.go", Old: "pass.Grants < v.config.GrantsPerHeartbeat", New: "true"},
		{Name: "rounding", File: capacity + "policy.go", Old: "maximum, p.config.Minimum), nil", New: "maximum, cluster.Resources{}), nil"},
		{Name: "default-calculator", File: capacity + "policy.go", Old: "p.config.Calculator.Normalize(", New: "cluster.Dominant.Normalize("},
		{Name: "dominant-share", File: capacity + "shape.go", Old: "Calculator: p.config.Calculator, Total", New: "Calculator: cluster.MemoryOnly, Total"},
		{
			Name: "gpus", File: capacity + "offer_ask.go",
			Old: "mustSwap := ask.Size.FitsIn", New: "mustSwap := ask.Size.Sub(cluster.Resources{Extra1: ask.Size.Extra1}).FitsIn",
		},
		{
			Name: "percent-capacities", File: capacity + "allot.go",
			Old: "AbsoluteCapacity: fraction * parent.AbsoluteCapacity,", New: "AbsoluteCapacity: fraction,",
		},
		{Name: "weight-capacities", File: capacity + "allot.go", Old: "float32(share.Capacity[0].Value) / weights", New: "1 / weights"},
		{Name: "absolute-capacities", File: capacity + "allot.go", Old: "a.scale.Compare(asked, parent.Guarantee) > 0", New: "false"},
		{Name: "queue-maximum", File: capacity + "allot.go", Old: "limit * parent.AbsoluteMaximum", New: "max(limit, 1)"},
		{Name: "queue-ordering", File: capacity + "view.go", Old: "used /= own.basisShare", New: "used /= 1"},
		{Name: "queue-priorities", File: capacity + "view.go", Old: "-float64(own.config.Priority)", New: "0"},
		{Name: "user-limit-factor", File: capacity + "userlimit.go", Old: "Scale(float64(q.config.UserLimitFactor))", New: "Scale(1000)"},
		{Name: "several-users", File: capacity + "userlimit.go", Old: "Larger(divideUp(pot, among), least)", New: "Larger(pot, least)"},
		{Name: "user-weights", File: capacity + "userlimit.go", Old: "weight != 1", New: "false"},
		{Name: "fifo-ordering", File: capacity + "ordering.go", Old: "-float64(a.Priority), Tie: int64(a.ID)", New: "-float64(a.Priority), Tie: -int64(a.ID)"},
		{Name: "fair-ordering", File: capacity + "ordering.go", Old: "First: l.magnitude(a)", New: "First: 0"},
		{Name: "application-priorities", File: capacity + "ordering.go", Old: "-float64(a.Priority),", New: "0,"},
		{Name: "am-limit-managed", File: capacity + "activation.go", Old: "\treturn app.Master\n", New: "\treturn p.config.Minimum\n"},
		{Name: "am-limit-unmanaged", File: capacity + "activation.go", Old: "return p.config.Minimum\n", New: "return cluster.Resources{}\n"},
		{Name: "maximum-applications", File: capacity + "admission.go", Old: "q.apps >= inQueue", New: "q.apps > inQueue"},
		{Name: "max-parallel-apps", File: capacity + "admission.go", Old: "running >= limit", New: "running > limit"},
		{Name: "queue-states", File: capacity + "placement.go", Old: "case leaf.Stopped:", New: "case false:"},
		{Name: "queue-mappings", File: capacity + "mapping.go", Old: "c.MappingsOverride", New: "false"},
		{Name: "auto-created-queues", File: capacity + "placement.go", Old: "case to.queue.Creation == NoCreation:", New: "case true:"},
		{Name: "reservations", File: capacity + "offer_ask.go", Old: "action = cluster.Reserve", New: "action = cluster.Nothing"},
		{Name: "reservation-renewals", File: capacity + "offer_ask.go", Old: "if renewed {", New: "if renewed && false {"},
		{Name: "reservation-swaps", File: capacity + "offer_ask.go", Old: "l.config.ReservationsContinueLooking && l.Fits(atLeast, ask.Size)", New: "false"},
		{Name: "running-containers", File: local + "nodes.go", Old: "else if c.State == cluster.Collected", New: "else if false"},
		{Name: "node-labels", File: capacity + "policy.go", Old: "refusal != nil || label == \"\"", New: "true"},
		{Name: "locality-delay", File: capacity + "offer_ask.go", Old: "missed > min(nodes, l.config.NodeLocalityDelay):", New: "true:"},
		{Name: "strict-locality", File: capacity + "offer_ask.go", Old: "return locality, locality == cluster.NodeLocal", New: "return locality, true"},
		{Name: "racks", File: capacity + "offer_ask.go", Old: "case locality == cluster.RackLocal && missed", New: "case false && missed"},
		{Name: "multi-node-placement", File: capacity + "multinode.go", Old: "cmp.Or(compareAmounts(a.Used(), b.Used()),", New: "cmp.Or(0,"},
		{Name: "mixed-node-sizes", File: capacity + "offer_ask.go", Old: "!node.CouldHold(ask.Size)", New: "false"},
		{
			Name: "killed-container", File: local + "nodes.go",
			Old: "\tcase c == nil:", New: "\tcase c == nil || ending.Cause == workloads.Lost && c.State != cluster.Stopping:",
		},
		{
			Name: "killed-application", File: local + "apps.go",
			Old: "rm.apps[id]; a != nil {\n\t\trm.remove", New: "rm.apps[id]; a != nil && a.finished {\n\t\trm.remove",
		},
		{Name: "lost-node", File: local + "nodes.go", Old: "c.Node == node", New: "false"},
		{Name: "added-node", File: capacity + "policy.go", Old: "p.stale = p.apps == 0;", New: "p.stale = true;"},
		{Name: "cached-am-limit", File: capacity + "cached.go", Old: "limit := q.lastOffer.limit()", New: "limit := p.currentLimit(s, q.books)"},
		{Name: "uncounted-user", File: capacity + "ordering.go", Old: "l.userChanged(a, a.Contending())", New: "l.userChanged(a, a.Active() && a.Waiting())"},
		{Name: "idle-users", File: capacity + "activation.go", Old: "+q.idleUsers", New: "+0"},
		{Name: "stale-fair-order", File: capacity + "ordering.go", Old: "place.walk == walk", New: "true"},
		{Name: "idle-application-blocks-swap", File: capacity + "attempt.go", Old: "return other.Own.active &&", New: "return false &&", Also: noBarrier},
		{
			Name: "labelled-swap", File: capacity + "attempt.go",
			Old: "if !l.belowWithout(app.Reserved(0),", New: "if !l.belowWithout(app.Reserved(l.partition),", Also: noBarrier,
		},
		{
			Name: "whole-cluster-scale", File: capacity + "shape.go",
			Old: "p.books.Total(cluster.Partition(other))", New: "p.books.Total(partition + cluster.Partition(other*0))",
		},
		{Name: "unmanaged-master-partition", File: capacity + "activation.go", Old: "\t\treturn 0\n", New: "\t\treturn app.Partition\n"},
		{Name: "multi-node-reservations", File: capacity + "view.go", Old: "p.Fulfils() && v.config.MultiNode", New: "false"},
		{
			Name: "multi-node-full-node", File: capacity + "multinode.go",
			Old: "if !l.isCandidate(node) {", New: "if !l.isCandidate(node) || node.Reservation() != nil {",
		},
		{Name: "size-based-weights-skip-activation", File: capacity + "faults.go", Old: "q.SizeBasedWeight &&", New: "false &&"},
		{Name: "forgotten-user", File: capacity + "userlimit.go", Old: "= l.shape.forgotten[a.User]", New: "= nil"},
		{Name: "absolute-tie-break", File: capacity + "shape.go", Old: "!writtenA.IsZero() && !writtenB.IsZero()", New: "false"},
		{
			Name: "master-ends-after-pass", File: local + "nodes.go",
			Old: "rm.allocator.Heartbeat(now, node)", New: "rm.settle(); rm.allocator.Heartbeat(now, node)",
		},
	}, "-ldflags=-s -w", "-run", "TestModelMatchesTranscripts")
}
