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
	a.sim.totals.Work.AllocateCalls++
	return a.exchange(asks, release)
}

func (a *app) exchange(asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	s := a.sim
	reply := &s.reply
	a.noteUnlaunched()
	reply.Granted, reply.Ended = reply.Granted[:0], reply.Ended[:0]
	if a.phase != running || a.refusal != nil || s.err != nil {
		return reply
	}
	if err := s.rm.Allocate(s.now, a.id, asks, release, reply); err != nil {
		if refusal, refused := errors.AsType[*Refusal](err); refused {
			a.refusal = refusal
		} else {
			s.fail(err)
		}
		reply.Granted, reply.Ended = reply.Granted[:0], reply.Ended[:0]
		return reply
	}
	if len(asks)+len(release)+len(reply.Granted)+len(reply.Ended) > 0 {
		s.stalls.changed(s, a)
		s.recheck(a)
		s.noteEndings(a, reply.Ended)
		if !a.Background {
			a.noteCall(asks, release, reply)
		}
	}
	return reply
}

// collectRest records grants that the application will never collect itself.
func (a *app) collectRest() {
	if a.phase == running && !a.Background {
		acquired := a.AcquiredAt
		a.exchange(nil, nil)
		a.AcquiredAt, a.sim.totals.waits = acquired, a.sim.totals.waits[:0]
	}
}

// Headroom implements [workloads.Session].
func (a *app) Headroom() cluster.Resources { return a.sim.rm.Headroom(a.id) }

// Launch implements [workloads.Session].
func (a *app) Launch(granted workloads.Container, cost workloads.LaunchCost, runFor time.Duration) time.Duration {
	c := a.sim.launch(a, &granted, cost, runFor)
	a.noteLaunch(c.readyAt)
	if len(a.unlaunched) > 0 {
		delete(a.unlaunched, granted.ID)
	}
	return c.readyAt
}

// Finish implements [workloads.Session].
func (a *app) Finish(linger time.Duration) {
	if !a.finished && a.FullAt == workloads.Never && !a.traced {
		a.collectRest()
	}
	a.finished, a.linger = true, linger
}

// Want implements [workloads.Session].
func (a *app) Want(wanted, running int) {
	if a.sim.Series && a.listed() {
		a.wanted.add(a.sim.now, wanted)
		a.running.add(a.sim.now, running)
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
