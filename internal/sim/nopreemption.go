package sim

import (
	"fmt"

	"allocbench/allocator/cluster"
	"allocbench/results"
)

// notePreemption records why preemption does not help an application that the cluster has no room for.
func (a *app) notePreemption() {
	if cause := a.limitedBy.Cause; len(a.world.apps) > 1 && (cause == cluster.ClusterFull || cause == cluster.NodeFit) {
		a.noPreemption = a.world.scheduler.WhyNoPreemption(a.id)
	}
}

// preemptionResult adds that finding to an application's results, also in words unless it has its share.
func (a *app) preemptionResult(r *results.AppTrial) {
	v := a.noPreemption
	if v.Cause == "" || r.LimitedBy == nil {
		return
	}
	r.NoPreemption = new(waitTotal{Verdict: v}.result())
	short := fmt.Sprintf("It holds %d MB of a fair share of %d MB, but ", v.Used.Memory, v.Limit.Memory)
	switch v.Cause {
	case cluster.PreemptionOff:
		r.Notes = append(r.Notes, short+"preemption is off.")
	case cluster.NoPreemptionTimeout:
		r.Notes = append(r.Notes, short+v.Scope+" has no preemption timeout.")
	case cluster.NoVictim:
		r.Notes = append(r.Notes, short+"no container may be killed for it: its owner is shielded, or would fall below its own share.")
	case cluster.UtilizationGate:
		r.Notes = append(r.Notes, fmt.Sprintf("Nothing is preempted for it: the cluster uses %v, and preemption starts only above %d MB or %d vcores.",
			v.Used, v.Limit.Memory, v.Limit.VCores))
	case cluster.PreemptionThreshold:
		r.Notes = append(r.Notes, fmt.Sprintf("It holds %d MB, and the preemption threshold of %s lets it preempt only whole containers up to %d MB.",
			v.Used.Memory, v.Scope, v.Limit.Memory))
	}
}
