package conform

import (
	"context"
	"errors"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoop"
	"allocbench/internal/sim"
	"allocbench/workloads"
)

type hadoopSide struct {
	*hadoop.Session
	ctx   context.Context
	start time.Time
}

func (c Case) cluster() (hadoop.Cluster, error) {
	values, err := c.settings()
	return hadoop.Cluster{Settings: values, Extras: c.extras(), Nodes: c.specs(), Groups: c.Groups}, err
}

// record plays the case on a real ResourceManager.
func (c Case) record(ctx context.Context, launcher *hadoop.Launcher) (Transcript, error) {
	setup, err := c.cluster()
	if err != nil {
		return Transcript{}, err
	}
	if launcher.LockStep == c.async() { // a process runs in one way or the other
		launcher.Close()
		launcher.LockStep = !c.async()
	}
	session, err := launcher.Open(ctx, setup)
	if err != nil {
		return Transcript{}, err
	}
	c.Hadoop = session.Version()
	stepped := &hadoopSide{session, ctx, time.Now()}
	var side Side = stepped
	if c.async() {
		side = newFreeRunning(stepped)
	}
	outcome, err := play(c, side)
	return Transcript{c, outcome}, errors.Join(err, session.Close())
}

func (h *hadoopSide) Now() time.Duration { return time.Since(h.start) }

func (h *hadoopSide) Wait(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-h.ctx.Done():
		return h.ctx.Err()
	}
}

// answerTimeout is how long a free-running ResourceManager may take over a submission.
const answerTimeout = time.Minute

// freeRunning makes a real ResourceManager that is not in lock-step answer a submission within the call.
type freeRunning struct {
	*hadoopSide
	sim.Listener
	posts    chan func(time.Duration) error
	answered bool
}

func newFreeRunning(side *hadoopSide) *freeRunning {
	// An application causes two posts, and the process's end one.
	return &freeRunning{hadoopSide: side, posts: make(chan func(time.Duration) error, 2*maxApps+1)}
}

func (f *freeRunning) Attach(listener sim.Listener) {
	f.Listener = listener
	f.Session.Attach(f)
}

func (f *freeRunning) Post(post func(time.Duration) error) { f.posts <- post }

func (f *freeRunning) MasterReady(id cluster.AppID, container *workloads.Container) {
	f.answered = true
	f.Listener.MasterReady(id, container)
}

func (f *freeRunning) Rejected(id cluster.AppID, why *sim.Refusal) {
	f.answered = true
	f.Listener.Rejected(id, why)
}

func (f *freeRunning) Submit(now time.Duration, id cluster.AppID, s *workloads.Submission) error {
	if !s.Master.IsZero() {
		return errors.New("an async case takes only unmanaged masters")
	}
	err := f.Session.Submit(now, id, s)
	for f.answered = false; err == nil && !f.answered; {
		select {
		case post := <-f.posts:
			err = post(f.Now())
		case <-f.ctx.Done():
			err = f.ctx.Err()
		case <-time.After(answerTimeout):
			err = errors.New("the ResourceManager did not answer a submission")
		}
	}
	return err
}

// ReservedNodes reports none: they can be read only in lock-step.
func (f *freeRunning) ReservedNodes() (map[cluster.NodeID]cluster.AppID, error) { return nil, nil }
