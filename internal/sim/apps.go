package sim

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/results"
	"allocbench/workloads"
)

// phase is how far an application has come.
type phase uint8

const (
	unsubmitted phase = iota
	submitted         // its master has no container yet
	starting
	running
	ended
)

// app hosts one application, and is its [workloads.Session].
type app struct {
	entry // its submission, and then its next step
	workloads.Submission
	world       *world
	application workloads.Application
	id          cluster.AppID
	traced      bool

	phase     phase
	master    *container
	wait      workloads.Wait
	steppedAt time.Duration
	busy      bool // it can move on without the ResourceManager
	gaveUp    bool

	// What the current Step has decided.
	finished bool
	linger   time.Duration
	refusal  *Refusal

	record
	waitLog
	shortfall shortfall
}

func (w *world) scheduleApp(application workloads.Application, traced bool) {
	a := &app{world: w, application: application, Submission: application.Submission(), traced: traced}
	a.owner = a
	a.startRecord()
	a.setBusy(true)
	if !a.Background {
		w.stalls.unended++
		w.stalls.unmet++
		a.beginWaits()
	}
	w.agenda.setTimer(&a.entry, a.At+a.Delay)
}

// readTrace schedules the trace's next application. Each one's submission reads the one after.
func (w *world) readTrace() {
	if w.Trace == nil {
		return
	}
	switch application, err := w.Trace.Next(); {
	case errors.Is(err, io.EOF):
	case err != nil:
		w.fail(err)
	default:
		w.scheduleApp(application, true)
	}
}

func (w *world) liveApps() []*app {
	return slices.SortedFunc(maps.Values(w.apps), func(a, b *app) int { return cmp.Compare(a.id, b.id) })
}

func (a *app) setBusy(busy bool) {
	if a.busy != busy {
		if a.busy = busy; busy {
			a.world.stalls.addBusy(a, 1)
		} else {
			a.world.stalls.addBusy(a, -1)
		}
		a.world.stalls.changed(a.world, a)
	}
}

func (a *app) due() {
	if a.phase == unsubmitted {
		a.submit()
	} else {
		a.step()
	}
}

func (a *app) submit() {
	w := a.world
	a.id, a.phase = w.submitted, submitted
	w.submitted++
	w.apps[a.id] = a
	a.setBusy(false)
	if a.traced {
		w.readTrace()
	}
	w.recheck(a)
	w.fail(w.rm.Submit(w.now, a.id, &a.Submission))
}

// Accepted implements [Listener].
func (w *world) Accepted(id cluster.AppID, queue string) {
	if a := w.apps[id]; a != nil {
		a.placedIn(queue)
	}
}

// MasterReady implements [Listener].
func (w *world) MasterReady(id cluster.AppID, granted *workloads.Container) {
	a := w.apps[id]
	if a == nil || a.phase != submitted {
		return
	}
	a.phase = starting
	a.setBusy(true)
	a.masterPlaced()
	if granted != nil {
		a.master = w.launch(a, granted, workloads.LaunchCost{}, workloads.Never)
	}
	w.recheck(a)
	w.agenda.set(&a.entry, moment{w.now + a.MasterStart, masterStage, int64(a.id)})
}

// Rejected implements [Listener].
func (w *world) Rejected(id cluster.AppID, why *Refusal) {
	if a := w.apps[id]; a != nil {
		a.refusal = why
		a.end()
	}
}

func (a *app) step() {
	w := a.world
	skipped := w.cursor
	if skipped == a.moment {
		skipped.id-- // this step is not one of them
	}
	a.countSkippedPolls(skipped)
	if a.phase != running {
		w.recheck(a)
		if a.Requested == 0 && !a.Background {
			a.satisfy()
		}
	}
	a.phase, a.started, a.steppedAt = running, true, w.now
	wait := a.application.Step(w.now, a)
	switch {
	case a.phase == ended:
	case a.refusal != nil:
		a.kill()
	case a.finished:
		a.noteLimit()
		a.end()
		w.fail(w.rm.Finish(w.now, a.id))
		if a.master != nil {
			a.master.end(workloads.Completed)
		}
	case w.Desks != nil:
		w.seat(a)
	default:
		a.wait = wait
		a.setBusy(!wait.Stuck)
		if wait.Stuck {
			w.stalls.notePause(wait, w.now)
		}
		a.scheduleStep()
	}
}

// scheduleStep puts the application's next step on the agenda: at its own time, or at the first
// poll that is not known to be empty.
func (a *app) scheduleStep() {
	w, poll := a.world, a.wait.Poll
	next := moment{max(a.wait.Until, a.steppedAt), masterStage, int64(a.id)}
	if poll > 0 {
		polls := int64(1)
		if w.skipping {
			news := min(w.scheduler.NewsAt(a.id), workloads.Never)
			polls = max(1+a.pollsBy(w.cursor), int64((news-a.steppedAt+poll-1)/poll))
		}
		next.at = min(next.at, a.steppedAt+time.Duration(polls)*poll)
	}
	w.agenda.set(&a.entry, next)
}

func (a *app) pollsBy(m moment) int64 {
	return moment{a.steppedAt, masterStage, int64(a.id)}.occurred(a.wait.Poll, m)
}

func (a *app) countSkippedPolls(until moment) {
	if a.world.skipping && a.phase == running && a.wait.Poll > 0 {
		a.world.tally.work.AllocateCalls += a.pollsBy(until)
	}
}

// News implements [Pacer].
func (w *world) News(id cluster.AppID) {
	if a := w.apps[id]; a != nil && a.phase == running {
		w.recheck(a)
		if w.skipping && a.wait.Poll > 0 {
			a.scheduleStep()
		}
	}
}

func (a *app) kill() {
	a.collectRest()
	a.noteLimit()
	a.end()
	a.world.fail(a.world.rm.Kill(a.world.now, a.id))
}

func (a *app) end() {
	w := a.world
	a.countSkippedPolls(w.cursor)
	a.phase, a.endedAt = ended, w.now
	delete(w.apps, a.id)
	w.agenda.cancel(&a.entry)
	a.setBusy(false)
	w.stalls.changed(w, a)
	if !a.Background {
		a.endWaits(w.now)
		a.satisfy()
		a.fileUnderQueue()
		w.stalls.unended--
		w.endIfDone()
	}
}

func (w *world) endIfDone() {
	if w.stalls.unended == 0 && w.Window == 0 {
		w.end(results.Done)
	}
}
