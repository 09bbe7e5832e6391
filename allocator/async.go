package allocator

import (
	"time"

	"allocbench/allocator/cluster"
)

// Async configures the asynchronous allocator, whose workers sweep the nodes without a lock.
type Async struct {
	Workers  int
	Interval time.Duration // the pause after each sweep
	// Batch is how many containers, each on a node of its own, one decision may grant to one ask.
	// Hadoop's is 1. An application can get ahead of the exact order by Batch-1 containers for each
	// worker. Above 1 and with no Interval, workers also keep to their shards while the cluster has
	// room for all. No limit is relaxed.
	Batch int
	// Backoff is a worker's pause after a commit that lost a race.
	Backoff time.Duration
	// Backlog is the number of waiting proposals above which a simulated worker starts no sweep.
	Backlog int
}

// New is a [Factory].
func (config Async) New(site *Site) Allocator {
	a := new(async)
	if TraitsOf(site.Policy).HeartbeatsWithSweeps {
		a.heartbeats = Sync(site)
	}
	var queue *commitThread
	if site.simulation != nil {
		queue = &commitThread{placer: site.NewPlacer()}
		a.workers = append(a.workers, queue)
	}
	if config.shards(site) {
		site.Policy.Cluster().SplitIntoShards(config.Workers)
	}
	var sweepers []*sweeper
	for i := range max(1, config.Workers) {
		s := newSweeper(config, site, i, queue)
		sweepers, a.workers = append(sweepers, s), append(a.workers, s)
	}
	if site.simulation != nil && a.heartbeats == nil {
		site.Policy.Cluster().Offers = sweepClock(sweepers)
		if view, ok := site.simulation.View.(Repeater); ok && site.simulation.candidates != nil {
			queue.repeater = view
			site.simulation.repetition = &repetition{view: view, candidates: site.simulation.candidates, queue: queue, sweepers: sweepers}
		}
	}
	return a
}

// shards reports whether each worker gets a shard. That is for workers that never pause, and so are
// bound by the processor, and that were allowed to relax the order.
func (config Async) shards(site *Site) bool {
	return site.simulation == nil && config.Workers > 1 && config.Batch > 1 && config.Interval == 0 && !TraitsOf(site.Policy).Anywhere
}

type async struct {
	heartbeats Allocator // nil unless the policy places on heartbeats too
	workers    []Worker
}

func (a *async) Workers() []Worker { return a.workers }

func (a *async) Heartbeat(now time.Duration, node *cluster.Node) {
	if a.heartbeats != nil {
		a.heartbeats.Heartbeat(now, node)
	}
}
