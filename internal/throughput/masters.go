package throughput

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/local"
	"allocbench/internal/sim"
	"allocbench/internal/sim/meter"
	"allocbench/workloads"
)

// master is one application, and its [workloads.AMRMClient].
type master struct {
	workloads.Submission
	caller workloads.Caller
	counts meter.App

	app     *cluster.App // nil until it is accepted
	dueAt   time.Duration
	started bool
	refusal *cluster.Refusal
	runner  *masterRunner // of the present call
}

func newMaster(caller workloads.Caller) *master {
	m := &master{Submission: caller.Submission(), caller: caller}
	m.counts = meter.NewApp(&m.Submission)
	return m
}

// Allocate implements [workloads.AMRMClient].
func (m *master) Allocate(asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	r := m.runner
	r.reply.Granted = r.reply.Granted[:0]
	r.totals.Work.AllocateCalls++
	if refusal := r.handler.Allocate(workloads.Never, m.app, asks, release, &r.reply); refusal != nil {
		m.refusal = refusal
	} else if !m.Background {
		m.counts.Count(r.now, &r.totals, asks, len(release), &r.reply)
	}
	return &r.reply
}

// masterRunner runs the masters of one shard. It counts by the clock, so that threads share no counter.
type masterRunner struct {
	shard    *cluster.Shard
	handler  *local.AllocateHandler
	arrivals chan *master // has room for every master, so nobody waits on it
	masters  []*master

	windowStart, windowEnd time.Duration
	windowOpen             bool

	now    time.Duration
	reply  workloads.Reply
	totals meter.Totals
	_      [64]byte // the next runner belongs to another core
}

func newMasterRunner(input sim.Input, shard *cluster.Shard, handler *local.AllocateHandler) *masterRunner {
	return &masterRunner{
		shard: shard, handler: handler, arrivals: make(chan *master, len(input.Apps)),
		windowStart: input.Warmup, windowEnd: input.Warmup + input.Window,
	}
}

// callAll gives each master a turn.
func (r *masterRunner) callAll(clock *sim.WallClock) {
	for len(r.arrivals) > 0 {
		r.masters = append(r.masters, <-r.arrivals)
	}
	for _, m := range r.masters {
		r.call(clock.Now(), m)
	}
}

func (r *masterRunner) call(now time.Duration, m *master) {
	if r.openWindow(now); now < r.windowEnd {
		r.now, m.runner = now, r
		m.caller.Call(now, m)
	}
}

func (r *masterRunner) openWindow(now time.Duration) {
	if !r.windowOpen && now >= r.windowStart {
		r.windowOpen = true
		r.totals.OpenWindow(r.windowStart)
	}
}
