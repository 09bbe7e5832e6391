package local

import (
	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/sim"
)

// Holdings implements [sim.Scheduler].
func (rm *ResourceManager) Holdings(list []sim.Holding) []sim.Holding {
	rm.present = rm.books.Apps(rm.present[:0])
	for _, app := range rm.present {
		h := sim.Holding{App: app.ID, Queue: app.Queue.Path, Used: app.Used().Memory, Share: rm.Policy.Share(app.Queue).Memory}
		if ask := app.NextAsk(); ask != nil {
			h.Asked, h.NextAsk = app.Demand().Memory, ask.Size.Memory
		}
		list = append(list, h)
	}
	return list
}

// WhyNoPreemption implements [sim.Scheduler].
func (rm *ResourceManager) WhyNoPreemption(id cluster.AppID) cluster.Verdict {
	if policy, preempts := rm.Policy.(allocator.Preemptor); preempts && rm.apps[id] != nil {
		if ask := rm.apps[id].NextAsk(); ask != nil {
			return policy.WhyNoPreemption(ask)
		}
	}
	return cluster.Verdict{}
}
