package trial

import (
	"context"
	"runtime"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/sim"
)

const (
	// burst is how many steps share one reading of the clock, which costs as much as a fruitless
	// step. Grants are dated at most that many steps early.
	burst = 16
	// timeSlice is how long a shift runs before it lets another goroutine have its core.
	timeSlice = 50 * time.Microsecond
)

// shift steps one worker in real time.
type shift struct {
	ctx    context.Context
	worker allocator.Worker
	clock  *sim.WallClock
	// desk, if set, has the masters of turf.
	desk *sim.Desk
	turf *cluster.Shard
	// crowded says that there are more goroutines than cores. Otherwise yielding would only move
	// them between cores, away from their caches.
	crowded bool

	wake, yielded time.Duration
	_             [64]byte // the next shift belongs to another core
}

func (s *shift) run() {
	for s.ctx.Err() == nil {
		if s.desk != nil {
			s.turn()
		} else {
			s.work(s.clock.Wait(s.ctx, s.wake, nil))
		}
	}
}

// turn runs the masters, and then the worker until it has met their asks. If it cannot, the masters
// go again after about as much work as their own turn takes.
func (s *shift) turn() {
	patience := s.desk.Serve(s.clock)
	for pending, wasted := s.turf.Pending(), 0; wasted <= patience; {
		s.work(s.clock.Now())
		switch left := s.turf.Pending(); {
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
func (s *shift) work(now time.Duration) {
	if s.crowded && now-s.yielded > timeSlice {
		runtime.Gosched()
		now = s.clock.Now()
		s.yielded = now
	}
	for steps := 0; steps < burst && s.wake <= now; steps++ {
		s.wake = s.worker.Step(now)
	}
}
