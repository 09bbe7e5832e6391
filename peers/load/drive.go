package load

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
	"allocbench/workloads/churn"
)

// Master is one application's connection to a peer. One goroutine calls it.
type Master interface {
	// Allocate asks for count more containers, releases some, and appends the new grants to granted.
	Allocate(count int, release []cluster.ContainerID, granted []workloads.Container) ([]workloads.Container, error)
	// Await pauses until the next Allocate is likely to be worth making.
	Await(ctx context.Context)
}

// fillTimeout is how long a peer may take to fill the cluster before churn is measured.
const fillTimeout = 2 * time.Minute

// Churn runs the product's own churning application on each master, a goroutine each so that the
// peer never waits for the driver, and returns the rate at which they collect containers.
func Churn(ctx context.Context, shape Shape, timing Timing, masters []Master) (Rate, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	var collected atomic.Int64
	for i, master := range masters {
		group.Go(func() error {
			app, c := churn.New(shape.Spec(i)), &client{master: master, collected: &collected}
			for ctx.Err() == nil && c.err == nil {
				if app.Call(0, c); app.Waiting() {
					master.Await(ctx)
				}
			}
			return c.err
		})
	}
	var rate Rate
	group.Go(func() error {
		defer stop()
		if !Until(ctx, fillTimeout, func() bool { return collected.Load() >= shape.Initial() }) {
			return errors.Join(ctx.Err(), errors.New("the cluster did not fill"))
		}
		Pause(ctx, timing.Warmup)
		before, start := collected.Load(), time.Now()
		Pause(ctx, timing.Window)
		rate = Over(collected.Load()-before, time.Since(start))
		return ctx.Err()
	})
	err := group.Wait()
	return rate, err
}

// client makes a [workloads.AMRMClient] of a master.
type client struct {
	master    Master
	collected *atomic.Int64
	reply     workloads.Reply
	err       error
}

func (c *client) Allocate(asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	count := 0
	for _, ask := range asks {
		count += ask.Count
	}
	if c.reply.Granted = c.reply.Granted[:0]; c.err == nil {
		c.reply.Granted, c.err = c.master.Allocate(count, release, c.reply.Granted)
		c.collected.Add(int64(len(c.reply.Granted)))
	}
	return &c.reply
}

// Pause sleeps, unless ctx ends first.
func Pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// Until reports whether done came true within limit.
func Until(ctx context.Context, limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); Pause(ctx, 10*time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}
