package trace

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// pollInterval is how often a replayed master calls the ResourceManager. MapReduce, SLS and DynoYARN
// all default to it.
const pollInterval = time.Second

// Replay turns jobs into applications.
func Replay(jobs Jobs) workloads.Source { return source{jobs} }

type source struct{ jobs Jobs }

func (s source) Next() (workloads.Application, error) {
	job, err := s.jobs.Next()
	if err != nil {
		return nil, err
	}
	return &master{job: job}, nil
}

// master asks for a job's stages in turn, runs a task in each container, and asks again for the
// tasks whose containers were taken away. Those start from the beginning.
type master struct {
	job        *App
	nextStage  int
	stageStart time.Duration
	groups     []groupState // of the current stage
	asked      int          // how many of groups have been asked for
	left       int          // tasks of the stage that have not completed
	gaveUp     bool

	// requests gives the group of each request ID of the stage, from firstRequest on.
	requests     []int32
	firstRequest int64
	running      runningTasks

	asks    []workloads.Ask
	surplus []cluster.ContainerID
}

type groupState struct {
	*Group
	fresh RunTimes
	again []time.Duration // run times of tasks that lost their containers
}

func (m *master) Submission() workloads.Submission { return m.job.Submission }

func (m *master) GiveUp(time.Duration) { m.gaveUp = true }

func (m *master) Step(now time.Duration, session workloads.Session) workloads.Wait {
	for called := false; ; called = true {
		if m.gaveUp || m.left == 0 && !m.startStage(now) {
			session.Finish(0)
			return workloads.Wait{Until: workloads.Never}
		}
		due := m.askForDueGroups(now)
		if called && len(m.asks) == 0 && len(m.surplus) == 0 {
			return workloads.Wait{Until: due, Poll: pollInterval, Stuck: due == workloads.Never && m.running.count == 0}
		}
		reply := session.Allocate(m.asks, m.surplus)
		m.asks, m.surplus = m.asks[:0], m.surplus[:0]
		for i := range reply.Granted {
			m.launch(&reply.Granted[i], session)
		}
		for _, ending := range reply.Ended {
			m.end(ending)
		}
	}
}

// startStage moves on to the next stage that has tasks, and reports whether there is one.
func (m *master) startStage(now time.Duration) bool {
	m.firstRequest += int64(len(m.requests))
	m.requests, m.groups, m.asked, m.stageStart = m.requests[:0], m.groups[:0], 0, now
	for ; m.left == 0 && m.nextStage < len(m.job.Stages); m.nextStage++ {
		stage := m.job.Stages[m.nextStage]
		for i := range stage {
			group := &stage[i]
			m.groups = append(m.groups, groupState{Group: group, fresh: group.RunTimes()})
			m.left += group.Tasks()
		}
	}
	return m.left > 0
}

// askForDueGroups returns when the next group is due.
func (m *master) askForDueGroups(now time.Duration) time.Duration {
	for ; m.asked < len(m.groups); m.asked++ {
		group := m.groups[m.asked]
		if due := m.stageStart + group.Delay; due > now {
			return due
		}
		m.ask(int32(m.asked), group.Tasks())
	}
	return workloads.Never
}

// ask adds to the next call. Each call uses new request IDs, because a count sent under an old one
// would overwrite what the scheduler has left of it.
func (m *master) ask(index int32, count int) {
	if last := len(m.asks) - 1; last >= 0 && m.requests[len(m.requests)-1] == index {
		m.asks[last].Count += count
		return
	}
	group := m.groups[index]
	m.asks = append(m.asks, workloads.Ask{
		Priority: group.Priority, RequestID: m.firstRequest + int64(len(m.requests)),
		Size: group.Size, Count: count, Prefer: group.Prefer,
	})
	m.requests = append(m.requests, index)
}

func (m *master) launch(container *workloads.Container, session workloads.Session) {
	next, ok := m.taskFor(container.RequestID - m.firstRequest)
	if !ok {
		m.surplus = append(m.surplus, container.ID)
		return
	}
	m.running.start(container.ID, next)
	session.Launch(*container, workloads.LaunchCost{}, next.runFor)
}

func (m *master) taskFor(request int64) (task, bool) {
	if request < 0 || request >= int64(len(m.requests)) {
		return task{}, false
	}
	index := m.requests[request]
	group := &m.groups[index]
	if len(group.again) > 0 {
		runFor := group.again[0]
		group.again = group.again[1:]
		return task{index, runFor}, true
	}
	runFor, ok := group.fresh.Next()
	return task{index, runFor}, ok
}

func (m *master) end(ending workloads.Ending) {
	if ending.Cause == workloads.Completed { // so it was launched
		m.running.end(ending.ID)
		m.left--
		return
	}
	lost, ok := m.running.find(ending.ID)
	if !ok {
		return // never collected: the scheduler puts such an ask back by itself
	}
	m.running.end(ending.ID)
	group := &m.groups[lost.group]
	group.again = append(group.again, lost.runFor)
	m.ask(lost.group, 1)
}
