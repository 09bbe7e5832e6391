package trial

import (
	"context"
	"runtime"
	"sync"

	"allocbench/internal/local"
	"allocbench/internal/sim"
	"allocbench/results"
)

// Live measures our own allocator on this machine. Nodes and masters share one goroutine, and each
// of the allocator's workers has another. Under churn the workers run the masters themselves, and
// the first of them the nodes too, so that a trial uses as many cores as it has workers.
type Live struct{}

// Run implements [Target].
func (Live) Run(ctx context.Context, s Setup) (results.Trial, error) {
	plan, rm, err := s.build(nil)
	if err != nil {
		return results.Trial{}, err
	}
	working, stop := context.WithCancel(ctx)
	var goroutines sync.WaitGroup
	clock := new(sim.WallClock)
	crew := staff(working, &plan, rm, clock)
	clock.Started = func() {
		for _, shift := range crew {
			goroutines.Go(shift.run)
		}
	}
	trial, err := sim.Run(ctx, plan, rm, clock)
	stop()
	goroutines.Wait()
	return audited(rm, trial, err)
}

// staff gives each worker a shift, and each turf a desk if the trial allows. It returns the shifts
// that need goroutines of their own.
func staff(ctx context.Context, plan *sim.Input, rm *local.ResourceManager, clock *sim.WallClock) (crew []*shift) {
	for _, worker := range rm.Workers() {
		crew = append(crew, &shift{ctx: ctx, worker: worker, clock: clock})
	}
	if len(crew) > 0 && plan.SuitsDesks() && !rm.Policy.Traits().Preempts {
		for i, turf := range rm.Policy.Cluster().Shards() {
			crew[i].desk, crew[i].turf = new(sim.Desk), turf
			plan.Desks = append(plan.Desks, crew[i].desk)
		}
		clock.Idle = crew[0].turn
	}
	goroutines := len(crew)
	if clock.Idle == nil {
		goroutines++ // the world's
	}
	for _, shift := range crew {
		shift.crowded = goroutines > runtime.GOMAXPROCS(0)
	}
	if clock.Idle != nil {
		return crew[1:]
	}
	return crew
}
