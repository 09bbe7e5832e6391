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

// Master is one application's line to a peer. One goroutine calls it.
type Master interface {
	// Allocate asks for count more containers, releases some, and appends the new grants to granted.
	Allocate(count int, release []cluster.ContainerID, granted []workloads.Container) ([]workloads.Container, error)
	// Await pauses until the next Allocate is likely to be worth making.
	Await(ctx context.Context)
}

// fillPatience is how long a peer may take to fill the cluster before churn is measured.
const fillPatience = 2 * time.Minute

// Churn runs the product's own churning application on each master, a goroutine each so that the
// peer never waits for the driver, and returns the rate at which they collect containers.
func Churn(ctx context.Context, shape Shape, timing Timing, masters []Master) (Rate, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	var collected atomic.Int64
	for i, master := range masters {
		group.Go(func() error {
			app, l := churn.New(shape.Spec(i)), &line{master: master, collected: &collected}
			for ctx.Err() == nil && l.err == nil {
				if app.Call(0, l); app.Waiting() {
					master.Await(ctx)
				}
			}
			return l.err
		})
	}
	var rate Rate
	group.Go(func() error {
		defer stop()
		if !Until(ctx, fillPatience, func() bool { return collected.Load() >= shape.Initial() }) {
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

// line makes a [workloads.Line] of a master.
type line struct {
	master    Master
	collected *atomic.Int64
	reply     workloads.Reply
	err       error
}

func (l *line) Allocate(asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	count := 0
	for _, ask := range asks {
		count += ask.Count
	}
	if l.reply.Granted = l.reply.Granted[:0]; l.err == nil {
		l.reply.Granted, l.err = l.master.Allocate(count, release, l.reply.Granted)
		l.collected.Add(int64(len(l.reply.Granted)))
	}
	return &l.reply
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
