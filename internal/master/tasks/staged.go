package tasks

import (
	"time"

	"allocbench/workloads"
)

// pollInterval is how often the master calls the ResourceManager. SLS and DynoYARN default to it.
const pollInterval = time.Second

// Staged returns an application whose stages run one after another: each starts when every task of
// the one before has ended. It only reads them.
func Staged(submission workloads.Submission, stages [][]Group) workloads.Application {
	return &staged{submission: submission, stages: stages, later: stages}
}

type staged struct {
	submission    workloads.Submission
	runner        Runner
	stage         Stage
	stageStart    time.Duration
	stages, later [][]Group
	gaveUp        bool
}

func (m *staged) Submission() workloads.Submission { return m.submission }

// Restart implements [workloads.Restarter]: it starts again from the first stage.
func (m *staged) Restart() workloads.Application { return Staged(m.submission, m.stages) }

func (m *staged) GiveUp(time.Duration) { m.gaveUp = true }

func (m *staged) Step(now time.Duration, session workloads.Session) workloads.Wait {
	for called := false; ; called = true {
		for ; m.stage.Left() == 0 && len(m.later) > 0; m.later = m.later[1:] {
			m.runner.Add(&m.stage, m.later[0])
			m.stageStart = now
		}
		if m.gaveUp || m.stage.Left() == 0 {
			session.Finish(0)
			return workloads.Wait{Until: workloads.Never}
		}
		due := min(m.stageStart+m.runner.AskDue(&m.stage, now-m.stageStart), workloads.Never)
		if called && !m.runner.Unsent() {
			return workloads.Wait{Until: due, Poll: pollInterval, Stuck: due == workloads.Never && !m.runner.Working()}
		}
		m.runner.Call(session)
	}
}
