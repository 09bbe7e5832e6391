package sim

import (
	"context"
	"runtime"
	"time"
)

// spinBelow is the wait under which a timer is too coarse to use.
const spinBelow = 200 * time.Microsecond

// WallClock is real time since the trial started. Any goroutine may use it once it has started.
type WallClock struct {
	// Started, if set, is called when the nodes have registered and time begins.
	Started func()
	start   time.Duration
}

// Start begins the time.
func (c *WallClock) Start() {
	if c.start = monotonic(); c.Started != nil {
		c.Started()
	}
}

// Now returns the time since the start.
func (c *WallClock) Now() time.Duration { return monotonic() - c.start }

// Wait waits until a time, or until wake delivers or ctx ends, and returns the time then.
func (c *WallClock) Wait(ctx context.Context, until time.Duration, wake <-chan struct{}) time.Duration {
	now := c.Now()
	if until-now > spinBelow {
		timer := time.NewTimer(until - now)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-wake:
		case <-ctx.Done():
		}
		return c.Now()
	}
	for ; now < until; now = c.Now() {
		runtime.Gosched()
	}
	return now
}
