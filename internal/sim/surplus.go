package sim

import (
	"maps"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// grant is what has been recorded of a container. If it is released without a launch it is surplus,
// and is taken out of the record again.
type grant struct {
	node     cluster.NodeID
	at, wait time.Duration
}

// noteUnlaunched remembers the containers of the latest reply that the application has not launched.
func (a *app) noteUnlaunched() {
	s := a.sim
	for i, wait := range s.totals.waits {
		if c := &s.reply.Granted[i]; s.containers.find(c.ID) == nil {
			if a.unlaunched == nil {
				a.unlaunched = map[cluster.ContainerID]grant{}
			}
			a.unlaunched[c.ID] = grant{c.Node, c.GrantedAt, wait}
		}
	}
	s.totals.waits = s.totals.waits[:0]
}

// releaseUnlaunched counts what an application finishes with, and never launched, as surplus.
func (a *app) releaseUnlaunched() {
	if len(a.unlaunched) > 0 {
		a.noteCall(nil, slices.Sorted(maps.Keys(a.unlaunched)), new(workloads.Reply))
	}
}

func (a *app) noteSurplus(release []cluster.ContainerID, ended []workloads.Ending) {
	t := &a.sim.totals
	for _, id := range release {
		g, surplus := a.unlaunched[id]
		if !surplus {
			continue
		}
		delete(a.unlaunched, id)
		a.CountSurplus(&t.Totals, g.wait)
		for i, at := range slices.Backward(a.grantTimes) {
			if at == g.at {
				a.grantTimes = slices.Delete(a.grantTimes, i, i+1)
				t.perNode[g.node]--
				break
			}
		}
	}
	for _, ending := range ended {
		delete(a.unlaunched, ending.ID)
	}
}
