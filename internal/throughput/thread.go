package throughput

import (
	"context"
	"runtime"
	"sync"
	"time"

	"allocbench/allocator"
	"allocbench/internal/sim"
)

const (
	// burst is how many steps share one reading of the clock, which costs as much as a step that
	// finds nothing. Grants are dated at most that many steps early.
	burst = 16
	// timeSlice is how long a thread runs before it lets another goroutine have its core.
	timeSlice = 50 * time.Microsecond
)

// thread steps one worker in real time.
type thread struct {
	worker allocator.Worker
	clock  *sim.WallClock
	runner *masterRunner // nil if it runs no masters
	// yields says that there are more goroutines than cores. Otherwise yielding would only move
	// them between cores, away from their caches.
	yields bool

	wake, yielded time.Duration
	_             [64]byte // the next thread belongs to another core
}

// newThreads returns a thread for each worker or, if there is none, one that never wakes.
func newThreads(workers []allocator.Worker, clock *sim.WallClock, otherGoroutines int) (threads []*thread) {
	for _, worker := range workers {
		threads = append(threads, &thread{worker: worker, clock: clock, yields: len(workers)+otherGoroutines > runtime.GOMAXPROCS(0)})
	}
	if len(threads) == 0 {
		return []*thread{{clock: clock, wake: allocator.Never}}
	}
	return threads
}

// StartWorkers gives each worker a goroutine beside the caller's, for a trial that the simulation
// drives. Stop ends them and waits.
func StartWorkers(ctx context.Context, workers []allocator.Worker, clock *sim.WallClock) (stop func()) {
	return start(ctx, newThreads(workers, clock, 1))
}

func start(ctx context.Context, threads []*thread) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	for _, t := range threads {
		group.Go(func() {
			for ctx.Err() == nil {
				if t.runner != nil {
					t.turn()
				} else {
					t.work(t.clock.Wait(ctx, t.wake, nil))
				}
			}
		})
	}
	return func() {
		cancel()
		group.Wait()
	}
}

// turn runs the masters, and then the worker until it has met their asks. If it cannot, the masters
// go again after about as much work as their own turn takes.
func (t *thread) turn() {
	t.runner.callAll(t.clock)
	shard := t.runner.shard
	for pending, wasted := shard.Pending(), 0; wasted <= len(t.runner.masters); {
		t.work(t.clock.Now())
		switch left := shard.Pending(); {
		case left == 0:
			return
		case left < pending:
			pending, wasted = left, 0
		default:
			wasted += burst
		}
	}
}

// work takes a burst of steps, or fewer if the worker wants a pause.
func (t *thread) work(now time.Duration) {
	if t.yields && now-t.yielded > timeSlice {
		runtime.Gosched()
		now = t.clock.Now()
		t.yielded = now
	}
	for steps := 0; steps < burst && t.wake <= now; steps++ {
		t.wake = t.worker.Step(now)
	}
}
