package local

import (
	"allocbench/allocator/cluster"
	"allocbench/internal/sim"
	"allocbench/workloads"
)

// Lend implements [sim.Scheduler].
func (rm *ResourceManager) Lend(id cluster.AppID) sim.Loan {
	a := rm.apps[id]
	for len(rm.deskClerks) <= a.Shard.Number {
		rm.deskClerks = append(rm.deskClerks, &clerk{policy: rm.Policy, books: rm.books})
	}
	return &loan{rm.deskClerks[a.Shard.Number], a}
}

type loan struct {
	clerk *clerk
	app   *application
}

func (l *loan) Turf() int { return l.app.Shard.Number }

func (l *loan) Allocate(asks []workloads.Ask, release []cluster.ContainerID, reply *workloads.Reply) error {
	return l.clerk.allocate(workloads.Never, l.app, asks, release, reply)
}
