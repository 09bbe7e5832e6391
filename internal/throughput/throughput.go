// Package throughput measures how fast an allocator grants, in real time and outside the simulation.
// Every allocator gets the same threads: one for each of its workers, and at least one. A thread runs
// the masters of its shard between its worker's steps, so that a container is granted, collected and
// released on one core. The first thread also submits, sends the heartbeats and runs the policy's timers.
package throughput

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/local"
	"allocbench/internal/record"
	"allocbench/internal/sim"
	"allocbench/internal/sim/meter"
	"allocbench/workloads"
)

// Suits reports whether the harness can run a trial: a window in which masters only call Allocate
// and nothing takes their containers away.
func Suits(input sim.Input, traits allocator.Traits) bool {
	return input.Window > 0 && input.Trace == nil && len(input.Events) == 0 && !traits.Preempts &&
		!slices.ContainsFunc(input.Apps, func(a workloads.Application) bool {
			_, onlyCalls := a.(workloads.Caller)
			return !onlyCalls
		})
}

// harness is the state of the first thread, which is the cluster's control goroutine.
type harness struct {
	sim.Input
	rm      *local.ResourceManager
	clock   sim.WallClock
	threads []*thread

	masters []*master // by application ID
	due     []*master // to be submitted or started, in order of time

	heartbeats []heartbeat // in order of phase
	sent       int64
}

type heartbeat struct {
	node cluster.NodeID
	at   time.Duration
}

// Run measures a trial that [Suits] the harness. The caller audits the ResourceManager.
func Run(ctx context.Context, input sim.Input, rm *local.ResourceManager) (record.Trial, error) {
	h := &harness{Input: input, rm: rm}
	rm.Attach(h)
	h.threads = newThreads(rm.Workers(), &h.clock, 0)
	for i, shard := range rm.Policy.Cluster().Shards() {
		h.threads[i].runner = newMasterRunner(input, shard, rm.NewAllocateHandler())
	}
	phases := rand.New(rand.NewPCG(input.Seed, 0))
	var memory cluster.MB
	for i, spec := range input.Nodes {
		if err := cmp.Or(ctx.Err(), rm.AddNode(0, cluster.NodeID(i), spec)); err != nil {
			return record.Trial{}, err
		}
		memory += spec.Size.Memory
		h.heartbeats = append(h.heartbeats, heartbeat{cluster.NodeID(i), time.Duration(phases.Int64N(int64(input.Heartbeat)))})
	}
	slices.SortStableFunc(h.heartbeats, func(a, b heartbeat) int { return cmp.Compare(a.at, b.at) })
	var all []*master
	for _, application := range input.Apps {
		m := newMaster(application.(workloads.Caller))
		all = append(all, m)
		h.schedule(m, m.At+m.Delay)
	}
	mallocs, err := h.measure(ctx)
	if err != nil {
		return record.Trial{}, err
	}

	var totals meter.Totals
	end := h.Warmup + h.Window
	for _, t := range h.threads[:len(rm.Policy.Cluster().Shards())] {
		t.runner.openWindow(end) // in case the thread never ran during it
		totals.Add(end, &t.runner.totals)
	}
	trial := record.Trial{
		Seed: h.Seed, Outcome: record.Done, Elapsed: meter.Seconds(end), Work: totals.Work, Steady: totals.Steady(h.Warmup, end, memory, mallocs),
	}
	trial.Work.Wait, trial.Work.Heartbeats = trial.Steady.Latency, h.sent
	for _, m := range all {
		if !m.Background {
			trial.Apps = append(trial.Apps, m.counts.Record(m.Queue, m.started, m.refusal))
		}
	}
	return trial, nil
}

// measure runs the threads to the end of the window, and returns the heap allocations made in it.
func (h *harness) measure(ctx context.Context) (mallocs uint64, err error) {
	h.clock.Start()
	err = h.control(0) // before any worker, so that the asks made at the start are all in
	defer start(ctx, h.threads[1:])()
	runUntil := func(end time.Duration) uint64 {
		for now := h.clock.Now(); now < end && err == nil; now = h.clock.Now() {
			err = cmp.Or(ctx.Err(), h.control(now))
			h.threads[0].turn()
		}
		return meter.Mallocs()
	}
	before := runUntil(h.Warmup)
	mallocs = runUntil(h.Warmup+h.Window) - before
	return mallocs, err
}

// control does what is due on the control goroutine. Heartbeats that fall behind are sent at most one round at a time.
func (h *harness) control(now time.Duration) error {
	for len(h.due) > 0 && h.due[0].dueAt <= now {
		m := h.due[0]
		h.due = h.due[1:]
		if err := h.advance(now, m); err != nil {
			return err
		}
	}
	for range h.heartbeats {
		next := &h.heartbeats[h.sent%int64(len(h.heartbeats))]
		if next.at > now {
			break
		}
		next.at, h.sent = next.at+h.Heartbeat, h.sent+1
		if _, err := h.rm.Heartbeat(now, next.node, sim.NodeReport{}); err != nil {
			return err
		}
	}
	if h.rm.Next() <= now {
		h.rm.Step(now)
	}
	return nil
}

func (h *harness) schedule(m *master, at time.Duration) {
	m.dueAt = at
	h.due = slices.Insert(h.due, sort.Search(len(h.due), func(i int) bool { return h.due[i].dueAt > at }), m)
}

// advance submits an application or, the second time, starts its master. The first call is made
// here, where a refusal can end the application, and the rest on the thread of its shard.
func (h *harness) advance(now time.Duration, m *master) error {
	if m.app == nil {
		h.masters = append(h.masters, m)
		return h.rm.Submit(now, cluster.AppID(len(h.masters)-1), &m.Submission)
	}
	m.started = true
	if h.threads[0].runner.call(h.clock.Now(), m); m.refusal != nil {
		return h.rm.Kill(now, m.app.ID)
	}
	h.threads[m.app.Shard.Number].runner.arrivals <- m
	return nil
}

// Accepted implements [sim.Listener].
func (h *harness) Accepted(id cluster.AppID, queue string) {
	h.masters[id].Queue, h.masters[id].app = queue, h.rm.App(id)
}

// MasterReady implements [sim.Listener].
func (h *harness) MasterReady(id cluster.AppID, container *workloads.Container) {
	m := h.masters[id]
	if container != nil {
		m.dueAt = container.GrantedAt
	}
	h.schedule(m, m.dueAt+m.MasterStart)
}

// Rejected implements [sim.Listener].
func (h *harness) Rejected(id cluster.AppID, why *sim.Refusal) { h.masters[id].refusal = why }

// Post implements [sim.Listener]. A ResourceManager in this process has no use for it.
func (h *harness) Post(func(time.Duration) error) { panic("throughput: unexpected Post") }
