package allocator

import (
	"time"

	"allocbench/allocator/cluster"
)

// Allocator decides when nodes are offered.
type Allocator interface {
	// Heartbeat is called when a node has reported, after its ended containers have been freed.
	Heartbeat(now time.Duration, node *cluster.Node)
}

// Background is an allocator that also has work of its own between heartbeats.
type Background interface {
	Allocator
	// Workers is called once. On the live target each worker gets a goroutine, which the throughput
	// harness shares with masters and nodes, so a step must not block.
	Workers() []Worker
}

// Worker is one thread of an allocator.
type Worker interface {
	// Step does a small piece of work and returns when it wants to do the next.
	Step(now time.Duration) (wake time.Duration)
}

// Factory builds an allocator for one trial.
type Factory func(*Site) Allocator

// Costs is how long a simulated ResourceManager takes over its work.
type Costs struct {
	Visit     time.Duration // an offer that leads to nothing
	Attempt   time.Duration // an offer that leads to a proposal, on top of Visit
	Commit    time.Duration
	Heartbeat time.Duration
	Allocate  time.Duration

	// Dispatch and Update are the parts of Heartbeat that fall to the event dispatcher and to the
	// scheduler's event thread.
	Dispatch, Update time.Duration
	// An offer of a node with room, while anything is asked for, also costs these for each queue that it
	// sorts, each queue with asks that it tries, and each application in those.
	Queue, WaitingQueue, App time.Duration
}

// Counts is the work that placers have done.
type Counts struct {
	Offers    int64 // attempts, whether or not they led to anything
	Proposals int64
	Rejected  int64 // proposals of which nothing could be committed
	Grants    int64
	Retries   int64
	// Ahead adds up how far each grant may be ahead of the exact order: by the grants before it in its
	// batch, and by the containers that other shards were waiting for.
	Ahead int64
}

// Site is what a trial gives an allocator to work with.
type Site struct {
	Policy Policy
	Seed   uint64

	simulation *Simulation // nil in real time
	placers    []*Placer
}

// NewPlacer returns a placer for one worker, or for the heartbeats.
func (s *Site) NewPlacer() *Placer { return s.newPlacer(nil) }

// newPlacer returns a placer that sees only one shard or, given nil, all.
func (s *Site) newPlacer(shard *cluster.Shard) *Placer {
	p := &Placer{cluster: s.Policy.Cluster(), ceiling: cluster.Unlimited()}
	var watcher *cluster.Watcher
	if s.simulation != nil {
		p.view, watcher, p.costs = s.simulation.View, s.simulation.watcher, s.simulation.costs
	} else {
		watcher = p.cluster.Watch(shard)
		p.view = s.Policy.NewView(watcher)
	}
	p.checker, _ = p.view.(CommitChecker)
	p.extender, _ = p.view.(PassExtender)
	p.planner, _ = p.view.(SweepPlanner)
	p.committer = p.cluster.NewCommitter(watcher)
	s.placers = append(s.placers, p)
	return p
}

// Counts adds up the work of all placers. None may be at work.
func (s *Site) Counts() (total Counts) {
	for _, p := range s.placers {
		total.Offers += p.counts.Offers
		total.Proposals += p.counts.Proposals
		total.Rejected += p.counts.Rejected
		total.Grants += p.counts.Grants
		total.Ahead += p.counts.Ahead
		total.Retries += p.committer.Retries
	}
	return total
}
