package sim

import (
	"errors"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// Allocate implements [workloads.Session].
func (a *app) Allocate(asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	a.world.tally.work.AllocateCalls++
	return a.exchange(a.world.now, asks, release)
}

func (a *app) exchange(now time.Duration, asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	w := a.world
	reply := &w.reply
	reply.Granted, reply.Ended = reply.Granted[:0], reply.Ended[:0]
	if a.phase != running || a.refusal != nil || w.err != nil {
		return reply
	}
	if err := w.rm.Allocate(now, a.id, asks, release, reply); err != nil {
		if refusal, refused := errors.AsType[*Refusal](err); refused {
			a.refusal = refusal
		} else {
			w.fail(err)
		}
		reply.Granted, reply.Ended = reply.Granted[:0], reply.Ended[:0]
		return reply
	}
	if len(asks)+len(release)+len(reply.Granted)+len(reply.Ended) > 0 {
		w.stalls.changed(w, a)
		w.recheck(a)
		w.noteEndings(a, reply.Ended)
		if !a.Background {
			a.note(w.now, &w.tally, asks, len(release), reply)
		}
	}
	return reply
}

// collectRest records grants that the application will never collect itself.
func (a *app) collectRest() {
	if a.phase == running && !a.Background {
		acquired := a.acquiredAt
		a.exchange(a.world.now, nil, nil)
		a.acquiredAt = acquired
	}
}

// Launch implements [workloads.Session].
func (a *app) Launch(granted workloads.Container, cost workloads.LaunchCost, runFor time.Duration) time.Duration {
	c := a.world.launch(a, &granted, cost, runFor)
	a.noteLaunch(c.readyAt)
	return c.readyAt
}

// Finish implements [workloads.Session].
func (a *app) Finish(linger time.Duration) {
	if !a.finished && a.fullAt == workloads.Never && !a.traced {
		a.collectRest()
	}
	a.finished, a.linger = true, linger
}

// Want implements [workloads.Session].
func (a *app) Want(wanted, running int) {
	if a.world.Series && a.listed() {
		a.wanted.add(a.world.now, wanted)
		a.running.add(a.world.now, running)
	}
}

// Track implements [workloads.Session].
func (a *app) Track(job *workloads.JobProgress) {
	if a.listed() {
		a.jobs = append(a.jobs, job)
	}
}

// Note implements [workloads.Session].
func (a *app) Note(text string) {
	if a.listed() && !slices.Contains(a.notes, text) {
		a.notes = append(a.notes, text)
	}
}
