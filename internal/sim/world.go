package sim

import (
	"context"
	"math/rand/v2"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
	"allocbench/results"
	"allocbench/workloads"
)

// world is one trial in progress.
type world struct {
	Input
	rm        ResourceManager
	scheduler Scheduler  // rm, if it is one
	clock     *WallClock // nil in virtual time
	skipping  bool

	now     time.Duration
	cursor  moment // the latest step taken; on a wall clock, now runs a little ahead of it
	agenda  agenda
	outcome results.Outcome
	err     error

	phases     *rand.Rand
	nodes      []*node
	foundBeat  foundBeat
	beats      order.FreeSpaceIndex // the nodes by phase
	dueBeats   []time.Duration      // scratch space
	containers roster

	apps      map[cluster.AppID]*app // submitted and not yet ended
	submitted cluster.AppID
	reply     workloads.Reply

	stalls stalls
	waits  waitTracker
	tally  tally

	contention contention

	mail mailbox
}

// Run plays a plan against a ResourceManager. With a nil clock it runs in virtual time, which needs
// a [Scheduler].
func Run(ctx context.Context, plan Input, rm ResourceManager, clock *WallClock) (results.Trial, error) {
	w := &world{
		Input: plan, rm: rm, clock: clock, phases: rand.New(rand.NewPCG(plan.Seed, 0)),
		apps: map[cluster.AppID]*app{},
	}
	w.contention.shortSince = workloads.Never
	w.mail.bell = make(chan struct{}, 1)
	w.scheduler, _ = rm.(Scheduler)
	rm.Attach(w)
	if clock == nil {
		w.skipping, w.waits.on = !plan.EveryStep, plan.Window == 0
		w.scheduler.Pace(w)
	}
	for i := 0; i < len(plan.Nodes) && w.err == nil; i++ {
		w.addNode(plan.Nodes[i])
		w.fail(ctx.Err())
	}
	w.schedulePlan()
	if clock != nil && w.err == nil {
		if clock.start = monotonic(); clock.Started != nil {
			clock.Started()
		}
	}
	for steps := 0; w.err == nil && w.outcome == ""; steps++ {
		if steps%256 == 0 || (clock != nil && w.Window == 0) {
			w.fail(ctx.Err())
		}
		w.advance(ctx)
	}
	if w.err != nil {
		return results.Trial{}, w.err
	}
	return w.summarize(), w.err
}

func (w *world) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *world) end(outcome results.Outcome) {
	if w.outcome == "" {
		w.outcome = outcome
	}
}

func (w *world) schedulePlan() {
	for _, application := range w.Apps {
		w.scheduleApp(application, false)
	}
	w.readTrace()
	w.scheduleEvents()
	if w.Window > 0 {
		w.agenda.at(w.Warmup, w.openWindow)
		w.agenda.at(w.Warmup+w.Window, w.closeWindow)
	}
	w.agenda.at(w.Deadline, func() { w.end(results.Deadline) })
	w.endIfDone()
}

// advance takes the next step: the earliest of the agenda's, a heartbeat, the scheduler's or a stall.
func (w *world) advance(ctx context.Context) {
	next := moment{at: w.stalls.deadline(w), stage: stallStage}
	first := w.agenda.first()
	if first != nil && first.before(next) {
		next = first.moment
	}
	if beat := w.nextHeartbeat(); beat.before(next) {
		next = beat
	}
	if w.scheduler != nil {
		if step := (moment{at: w.scheduler.Next(), stage: schedulerStage}); step.before(next) {
			next = step
		}
	}
	if next.at >= workloads.Never {
		w.end(results.Settled)
		return
	}
	if !w.reach(ctx, next) {
		return
	}
	switch next.stage {
	case heartbeatStage:
		w.nodes[next.id].regular()
	case schedulerStage:
		w.scheduler.Step(w.now)
	case stallStage:
		w.stalled()
	default:
		w.agenda.cancel(first)
		first.owner.due()
	}
	w.afterStep()
}

// reach moves time on to a step. It returns false if something else came first.
func (w *world) reach(ctx context.Context, step moment) bool {
	w.watchShares(step.at)
	if w.clock != nil {
		w.now = w.clock.pass(ctx, step.at, w.mail.bell)
		if w.readMail() || w.now < step.at {
			return false
		}
	} else {
		w.reviewWaits(step.at)
		w.now = max(w.now, step.at)
		if step.stage != schedulerStage {
			w.scheduler.CatchUp(w.now)
		}
	}
	if w.cursor.before(step) {
		w.cursor = step
	}
	return true
}
