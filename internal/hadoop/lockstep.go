package hadoop

import (
	"context"
	"crypto/rand"
	"math"
	"regexp"
	"slices"
	"time"

	"allocbench/internal/hadoop/yarn"
)

// A call's effects pass through two queues: the main dispatcher's and then the scheduler's, which may
// send more to the first. The scheduler counts the events that it has handled, and a sentinel shows
// how far the main dispatcher has got.

// event is a kind of scheduler event.
type event string

const (
	nodeAdded   event = "NODE_ADDED"
	nodeRemoved event = "NODE_REMOVED"
	nodeUpdate  event = "NODE_UPDATE"
	appRemoved  event = "APP_REMOVED"
)

// awaitHandled waits until the scheduler has handled every due event of these kinds.
func (s *Session) awaitHandled(kinds ...event) error {
	for _, kind := range kinds {
		if err := s.server.awaitHandled(s.ctx, kind, s.due[kind]); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) awaitHandled(ctx context.Context, kind event, count int64) error {
	return s.Await(ctx, "handle a "+string(kind)+" event", func() (bool, error) {
		handled, err := s.Handled(string(kind))
		return handled >= count, err
	})
}

// catchUp, in lock-step, waits for the due events of these kinds and for what they cause.
func (s *Session) catchUp(kinds ...event) error {
	if !s.server.lockStep {
		return nil
	}
	if err := s.awaitHandled(kinds...); err != nil {
		return err
	}
	return s.flush()
}

// addSentinel registers a node that is always unhealthy, so the scheduler never hears of it. Its
// health report shows once the main dispatcher has handled everything before.
func (s *server) addSentinel(ctx context.Context) (err error) {
	id := yarn.NodeID{Host: "benchrun-sentinel", Port: s.nodeManagers.Port()}
	if s.sentinel, err = s.register(id, 0, yarn.Resource{MB: math.MaxInt32, VCores: math.MaxInt32}, yarn.Status{HealthReport: "new"}); err != nil {
		return err
	}
	// Older releases take a node's health only from its heartbeats.
	if _, err := s.sentinel.Heartbeat(yarn.Status{HealthReport: "new"}); err != nil {
		return err
	}
	// Hadoop tells the scheduler to remove it, which no session must count as its own.
	return s.awaitHandled(ctx, nodeRemoved, 1)
}

// flush waits until the main dispatcher has handled what is in its queue.
func (s *Session) flush() error {
	mark := rand.Text()
	if _, err := s.server.sentinel.Heartbeat(yarn.Status{HealthReport: mark}); err != nil {
		return err
	}
	return s.server.Await(s.ctx, "drain its event queue", func() (bool, error) {
		reports, err := s.server.observer.HealthReports()
		return slices.Contains(reports, mark), err
	})
}

func (s *Session) submitInStep(now time.Duration, a *app) error {
	queue, token, err := s.admit(a)
	if err := s.announce(a, queue, err); err != nil {
		return err
	}
	switch {
	case a.ended:
		return s.catchUp(appRemoved)
	case token == nil:
		s.waiting = append(s.waiting, a)
		return nil
	}
	return s.registerInStep(now, a, yarn.Launch{Token: token})
}

func (s *Session) registerInStep(now time.Duration, a *app, launch yarn.Launch) (err error) {
	a.master, err = yarn.RegisterMaster(s.server.Master, launch.Token)
	return s.startMaster(now, a, launch, err)
}

// finishPass waits out the scheduling pass of a heartbeat, and starts the masters that it placed.
func (s *Session) finishPass(now time.Duration, containersChanged bool) error {
	s.due[nodeUpdate]++
	if err := s.awaitHandled(nodeUpdate); err != nil {
		return err
	}
	if containersChanged {
		if err := s.flush(); err != nil {
			return err
		}
	}
	return s.startMasters(now)
}

// startMasters registers the managed masters that have been given a container.
func (s *Session) startMasters(now time.Duration) error {
	s.waiting = slices.DeleteFunc(s.waiting, func(a *app) bool { return a.ended || a.ready })
	for _, a := range slices.Clone(s.waiting) { // the listener may submit more
		report, err := a.client.Report(a.attempt.App)
		if slot := s.server.launchOf(a.attempt.App); err == nil && report.Containers > 0 {
			if err = s.server.Await(s.ctx, "launch a master", func() (bool, error) { return len(slot) > 0, nil }); err == nil {
				err = s.registerInStep(now, a, <-slot)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// AwaitUpdate returns once the Fair Scheduler has recomputed demand and shares from the present state.
// It does that on a timer of its own, so for steps that repeat exactly, set
// yarn.scheduler.fair.update-interval-ms to a few milliseconds and call this after every change.
func (s *Session) AwaitUpdate() error {
	// The first reading may be stale, and the update that ends next may have begun too early.
	time.Sleep(metricsCache)
	first := -1.0
	err := s.server.Await(s.ctx, "update the fair shares", func() (bool, error) {
		updates, err := s.server.Metric("FSOpDurations", "UpdateThreadRunNumOps")
		if first < 0 {
			first = updates
		}
		return updates >= first+2, err
	})
	if err == nil {
		err = s.catchUp()
	}
	return s.check(err)
}

// metricsCache is how long a stepped ResourceManager caches a counter.
const metricsCache = 2 * time.Millisecond

// victimsLine is logged, in lock-step, by each run of the Capacity Scheduler's preemption policy.
var victimsLine = regexp.MustCompile(`Starting to preempt containers for selectedCandidates and size:(\d+)`)

// AwaitPreemption returns once the Capacity Scheduler's preemption policy has seen the present state
// and chooses no more containers. It counts the policy's runs, so a slow machine only makes it later.
func (s *Session) AwaitPreemption() error {
	const quietRuns = 2 // the run that ends next may have begun too early
	var chose []bool
	logged := s.server.Follow()
	err := s.server.Await(s.ctx, "finish preempting", func() (bool, error) {
		log, err := logged.Next()
		for _, match := range victimsLine.FindAllSubmatch(log, -1) {
			chose = append(chose, string(match[1]) != "0")
		}
		return len(chose) >= quietRuns && !slices.Contains(chose[len(chose)-quietRuns:], true), err
	})
	if err == nil && slices.Contains(chose, true) {
		err = s.flush()
	}
	return s.check(err)
}
