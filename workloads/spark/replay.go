package spark

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
	"allocbench/workloads"
)

// Recorded is an application whose sizes and times were observed, and so follow from no setting.
type Recorded struct {
	// Submission is taken as it is, but for Requested. Its MasterStart lasts until the first ask.
	workloads.Submission
	Executor      cluster.Resources // overhead included
	Slots         int
	Initial       int // executors
	Dynamic       bool
	ExecutorStart time.Duration
	Jobs          []JobSpec
	Sleep         time.Duration // after the gate and the jobs
}

// Replay returns a recorded application. The settings give only its polling, gate, pools and dynamic allocation.
func Replay(r Recorded, v *settings.Values) (workloads.Application, error) {
	c := baseConfig(r.Jobs, v)
	if err := checkJobs(c.jobs); err != nil {
		return nil, err
	}
	c.Shape = Shape{Master: r.Master, Executor: r.Executor, Slots: max(1, r.Slots), Initial: r.Initial, Executors: r.Initial}
	if r.Dynamic {
		var err error
		if c.dynamic, err = newDynamicConfig(v); err != nil {
			return nil, err
		}
		c.Executors = max(c.Executors, c.dynamic.largestNeed(c.jobs, c.Slots))
	}
	c.submission, c.ask.Size, c.sleep = r.Submission, r.Executor, r.Sleep
	c.submission.Requested = c.Executors
	c.launcher.share, c.launcher.start = 0, r.ExecutorStart
	return newApplication(c), nil
}
