package trial

import (
	"cmp"
	"context"

	"allocbench/internal/local"
	"allocbench/internal/record"
	"allocbench/internal/sim"
	"allocbench/internal/throughput"
	"allocbench/internal/view/narrate"
)

// Target is something that trials can be run on.
type Target interface {
	Run(context.Context, Setup) (record.Trial, error)
}

// Model predicts what Hadoop would do. A trial is one goroutine in virtual time, so its result
// depends on nothing but its setup.
type Model struct{}

// Run implements [Target].
func (Model) Run(ctx context.Context, s Setup) (record.Trial, error) {
	input, rm, err := s.build(s.costs())
	if err != nil {
		return record.Trial{}, err
	}
	trial, err := Play(ctx, input, rm, nil)
	return audited(rm, trial, cmp.Or(err, s.checkLazy(rm, &trial)))
}

// Live measures an allocator on this machine: in the throughput harness if the trial suits it, and
// otherwise in the simulation on the wall clock, with a goroutine for each worker.
type Live struct{}

// Run implements [Target].
func (Live) Run(ctx context.Context, s Setup) (record.Trial, error) {
	input, rm, err := s.build(nil)
	if err != nil {
		return record.Trial{}, err
	}
	if throughput.Suits(input, rm.Policy.Traits()) {
		trial, err := throughput.Run(ctx, input, rm)
		narrate.Trial(&trial)
		return audited(rm, trial, err)
	}
	clock, workers, stop := new(sim.WallClock), rm.Workers(), func() {}
	clock.Started = func() { stop = throughput.StartWorkers(ctx, workers, clock) }
	trial, err := Play(ctx, input, rm, clock)
	stop()
	return audited(rm, trial, cmp.Or(err, s.checkLazy(rm, &trial)))
}

// Play runs the simulation around a ResourceManager, and puts its findings into words.
func Play(ctx context.Context, input sim.Input, rm sim.ResourceManager, clock *sim.WallClock) (record.Trial, error) {
	trial, err := sim.Run(ctx, input, rm, clock)
	narrate.Trial(&trial)
	return trial, err
}

// audited returns a trial only if it ran to its end and the cluster's accounts add up.
func audited(rm *local.ResourceManager, trial record.Trial, err error) (record.Trial, error) {
	if err == nil {
		err = rm.Close(&trial)
	}
	if err != nil {
		return record.Trial{}, err
	}
	return trial, nil
}
