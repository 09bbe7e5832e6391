// Package plain is the simplest application: it asks for all its containers at once, holds what it
// gets until it has them all or can get no more, then sleeps and finishes.
package plain

import (
	"maps"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// App is one plain application.
type App struct {
	spec workloads.Spec
	poll time.Duration

	held        map[cluster.ContainerID]struct{}
	outstanding map[int64]int // containers still to come, by request
	requests    int64         // how many requests it has made
	unasked     int           // containers to ask for in the next call
	surplus     []cluster.ContainerID

	ready    time.Duration // when the last container launched so far is running
	wake     time.Duration // when the sleep ends; Never until it starts
	settling bool          // it makes do with what it holds
}

// New returns an application that calls the ResourceManager every poll.
func New(spec workloads.Spec, poll time.Duration) *App {
	return &App{
		spec: spec, poll: poll, unasked: spec.Requested, wake: workloads.Never,
		held: map[cluster.ContainerID]struct{}{}, outstanding: map[int64]int{},
	}
}

// Submission implements [workloads.Application].
func (a *App) Submission() workloads.Submission { return a.spec.Submission }

// Restart implements [workloads.Restarter].
func (a *App) Restart() workloads.Application { return New(a.spec, a.poll) }

// GiveUp starts the sleep with the containers in hand. An application that holds its containers
// for ever has nothing to start, so it goes on asking.
func (a *App) GiveUp(time.Duration) { a.settling = a.spec.Sleep < workloads.Never }

// Step implements [workloads.Application].
func (a *App) Step(now time.Duration, session workloads.Session) workloads.Wait {
	a.exchange(session)
	for a.unasked > 0 || len(a.surplus) > 0 {
		a.exchange(session)
	}
	session.Want(a.spec.Requested, len(a.held))

	complete := a.settling || len(a.held) >= a.spec.Requested
	if complete && a.wake == workloads.Never && a.spec.Sleep < workloads.Never {
		a.wake = max(now, a.ready) + a.spec.Sleep
	}
	if now >= a.wake {
		session.Finish(0)
		return workloads.Wait{Until: workloads.Never}
	}
	return workloads.Wait{Until: a.wake, Poll: a.poll, Stuck: a.wake == workloads.Never}
}

// exchange makes one call to the ResourceManager and acts on the news.
func (a *App) exchange(session workloads.Session) {
	reply := session.Allocate(a.asks(), a.surplus)
	a.surplus = nil
	for _, container := range reply.Granted {
		if a.outstanding[container.RequestID]--; a.outstanding[container.RequestID] <= 0 {
			delete(a.outstanding, container.RequestID)
		}
		if a.settling || len(a.held) >= a.spec.Requested {
			a.surplus = append(a.surplus, container.ID)
			continue
		}
		a.held[container.ID] = struct{}{}
		a.ready = max(a.ready, session.Launch(container, workloads.LaunchCost{}, workloads.Never))
	}
	for _, ending := range reply.Ended {
		delete(a.held, ending.ID)
	}
	if len(reply.Ended) > 0 && !a.settling {
		a.unasked = max(0, a.spec.Requested-len(a.held)-a.expected())
	}
}

func (a *App) expected() int {
	total := 0
	for _, count := range a.outstanding {
		total += count
	}
	return total
}

// asks returns what to tell the scheduler: a new request or, once it has given up, cancellations.
func (a *App) asks() []workloads.Ask {
	var asks []workloads.Ask
	if a.settling {
		for _, id := range slices.Sorted(maps.Keys(a.outstanding)) {
			asks = append(asks, a.ask(id, 0))
		}
		clear(a.outstanding)
	} else if a.unasked > 0 {
		a.requests++
		a.outstanding[a.requests] = a.unasked
		asks = append(asks, a.ask(a.requests, a.unasked))
	}
	a.unasked = 0
	return asks
}

func (a *App) ask(id int64, count int) workloads.Ask {
	return workloads.Ask{
		Priority: 1, RequestID: id, Count: count,
		Size: a.spec.Size, Label: a.spec.Label, Prefer: a.spec.Prefer, Strict: a.spec.Strict,
	}
}
