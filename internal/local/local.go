// Package local is a ResourceManager inside this process: a policy, an allocator and the books
// behind the interface that the simulated world drives. The model and live targets both use it.
package local

import (
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/sim"
	"allocbench/results"
)

// Options say what a ResourceManager is made of.
type Options struct {
	Policy    allocator.Policy
	Allocator allocator.Factory
	Seed      uint64
	Interval  time.Duration // between a node's heartbeats
	// Costs makes it a simulation, whose workers take turns in Step. If nil, the caller gives each
	// of [ResourceManager.Workers] a goroutine.
	Costs *allocator.Costs
	// EveryStep makes a simulation's workers visit every node.
	EveryStep bool
}

// ResourceManager implements [sim.Scheduler].
type ResourceManager struct {
	Options
	site      *allocator.Site
	allocator allocator.Allocator
	workers   []allocator.Worker
	listener  sim.Listener
	adopter   *cluster.Committer

	apps  map[cluster.AppID]*application
	stops [][]cluster.ContainerID // by node: what to tell it on its next heartbeat
	// masters lists the applications whose master's container may have been granted.
	masters     []*application
	mastersPoll time.Duration
	silences    []silence
	// masterless lists the applications whose master's container ended in the present call.
	masterless   []*application
	masterlessAt time.Duration

	pacing
	diagnosis

	clerk               // the world's own
	deskClerks []*clerk // by turf

	// Scratch space, so that a call allocates nothing.
	present []*cluster.App
	toStop  []cluster.ContainerID
}

// New returns a ResourceManager with no nodes.
func New(options Options) *ResourceManager {
	rm := &ResourceManager{Options: options, apps: map[cluster.AppID]*application{}}
	rm.clerk = clerk{policy: options.Policy, books: options.Policy.Cluster(), stopping: rm.tellNodeToStop}
	rm.adopter = rm.books.NewCommitter(nil)
	rm.site = &allocator.Site{Policy: options.Policy, Seed: options.Seed}
	if options.Costs != nil {
		watcher := rm.books.Watch(nil)
		rm.view = options.Policy.NewView(watcher)
		rm.lapsing, _ = rm.view.(allocator.Expiring)
		rm.prospects = allocator.NewCandidateNodes(options.Policy, rm.view)
		rm.site.Simulation = &allocator.Simulation{Costs: *options.Costs, View: rm.view, Watcher: watcher}
		if !options.EveryStep {
			rm.site.Simulation.Candidates = rm.prospects
		}
		rm.books.Observer = rm
	}
	rm.allocator = options.Allocator(rm.site)
	rm.pace = allocator.PaceOf(rm.allocator)
	if background, ok := rm.allocator.(allocator.Background); ok {
		rm.workers = background.Workers()
	}
	if options.Costs != nil {
		for _, worker := range rm.workers {
			rm.turns = append(rm.turns, takingTurns(worker))
		}
	}
	return rm
}

// Workers returns the allocator's threads.
func (rm *ResourceManager) Workers() []allocator.Worker { return rm.workers }

// Attach implements [sim.ResourceManager].
func (rm *ResourceManager) Attach(listener sim.Listener) { rm.listener = listener }

// App returns the books of an application that is present, or nil.
func (rm *ResourceManager) App(id cluster.AppID) *cluster.App {
	if a := rm.apps[id]; a != nil {
		return a.App
	}
	return nil
}

// Close audits the books and adds the scheduler's own counts to a trial. No worker may be running.
func (rm *ResourceManager) Close(trial *results.Trial) error {
	counts, work := rm.site.Counts(), &trial.Work
	work.Offers, work.Rejected, work.Retries = counts.Offers, counts.Rejected, counts.Retries
	if rm.Costs != nil && rm.pace == allocator.OnHeartbeats {
		work.Offers += work.Heartbeats - rm.heartbeats // each skipped one was a fruitless offer
	}
	if costs := rm.Costs; costs != nil && trial.Elapsed > 0 {
		busy := float64(work.Heartbeats)*costs.Heartbeat.Seconds() + float64(work.AllocateCalls)*costs.Allocate.Seconds() +
			float64(work.Offers)*costs.Visit.Seconds() + float64(counts.Proposals)*(costs.Attempt+costs.Commit).Seconds()
		work.Load = busy / float64(trial.Elapsed)
	}
	if steady := trial.Steady; steady != nil && counts.Grants > 0 {
		steady.RetriesPerGrant = float64(counts.Retries+counts.Rejected) / float64(counts.Grants)
		steady.OrderError = float64(counts.Ahead) / float64(counts.Grants)
	}
	return rm.books.Audit()
}
