// Package commit measures committing alone, with no policy choosing anything, to show what lock
// freedom costs and buys. Workers have their own applications, and share the nodes and queues.
package commit

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"allocbench/peers/load"
)

// Method is one way to keep the accounts.
type Method string

// The methods.
const (
	LockFree   Method = "our commit"
	Locked     Method = "our commit under one mutex"
	BareSwaps  Method = "bare compare-and-swaps"
	BareLocked Method = "bare counters under one mutex"
)

// Methods lists them all.
var Methods = []Method{LockFree, Locked, BareSwaps, BareLocked}

// wave is how many containers an application is granted in one turn. Every batch size divides it.
const wave = 128

// accounts is a method's accounts.
type accounts interface {
	// worker returns a function that grants an application a wave in batches, starting at a node,
	// and returns how many it granted.
	worker(batch int) func(app, node int) int
	// check returns an error if the accounts do not agree with the grants.
	check(grants int64) error
}

// Measure returns a method's rate over a window.
func Measure(ctx context.Context, method Method, shape load.Shape, workers, batch int, window time.Duration) (load.Rate, error) {
	var state accounts = newCounters(shape, method == BareLocked)
	if method == LockFree || method == Locked {
		var err error
		if state, err = newRealCommit(shape, method == Locked); err != nil {
			return 0, err
		}
	}
	var stop atomic.Bool
	var total atomic.Int64
	var group sync.WaitGroup
	start := time.Now()
	for w := range workers {
		turn := state.worker(batch)
		group.Go(func() {
			grants, node := 0, w*shape.Nodes/workers
			for !stop.Load() {
				for app := w * shape.Apps / workers; app < (w+1)*shape.Apps/workers; app++ {
					grants += turn(app, node)
					node = (node + wave) % shape.Nodes
				}
			}
			total.Add(int64(grants))
		})
	}
	load.Pause(ctx, window)
	stop.Store(true)
	group.Wait()
	rate := load.Over(total.Load(), time.Since(start))
	return rate, state.check(total.Load())
}

func following(node, nodes int) int {
	if node+1 == nodes {
		return 0
	}
	return node + 1
}
