package fit

import (
	"context"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/runner"
	"allocbench/internal/settings"
	"allocbench/internal/trial"
	"allocbench/workloads"
	"allocbench/workloads/spark"
)

// replay is an application's start in the model, over several trials. On an idle cluster the
// fitted constants change neither where nor when its containers are granted, so the trials run once,
// without them, and timeline adds them.
type replay []*watcher

// timeline is a replay's mean, in seconds after submission began.
type timeline struct {
	asked    float64
	arrivals []float64 // in order
}

func newReplay(ctx context.Context, cell runner.Cell, allocator string) (replay, error) {
	cell.Allocator = allocator
	r := make(replay, cell.Trials)
	for index := range r {
		setup, err := cell.Setup(index)
		if err != nil {
			return nil, err
		}
		w := &watcher{Application: setup.Input.Apps[0], asked: workloads.Never}
		// The master is granted on a heartbeat. From there, the trials ask at every phase.
		w.masterStart = settings.HeartbeatInterval.Get(cell.Settings) * time.Duration(index) / time.Duration(len(r))
		setup.Input.Apps[0], setup.Input.Series, r[index] = w, false, w
		result, err := trial.Model{}.Run(ctx, setup)
		if err != nil {
			return nil, err
		}
		if app := result.Apps[0]; len(w.launches) < cell.Containers {
			why := app.Refusal
			if app.LimitedBy != nil && why == "" {
				why = string(app.LimitedBy.Cause)
			}
			return nil, input.Errorf("a log has %d executors, but the cluster as described gives it %d (%s); check --nodes, --node-memory and --conf",
				cell.Containers, len(w.launches), why)
		}
		w.Application, w.Session = nil, nil // they would keep the whole trial in memory
	}
	return r, nil
}

// timeline returns the mean under the start-up constants in v.
func (r replay) timeline(v *settings.Values) timeline {
	mean := timeline{arrivals: make([]float64, len(r[0].launches))}
	starts, arrivals := make([]*spark.Start, len(mean.arrivals)), make([]time.Duration, len(mean.arrivals))
	for _, w := range r {
		shift := settings.SparkMasterStart.Get(v) - w.masterStart - settings.SparkClientStart.Get(v)
		launcher := spark.NewLauncher(v)
		for i, launch := range w.launches {
			starts[i] = launcher.Launch(launch.at, launch.node)
		}
		for i, start := range starts {
			arrivals[i] = start.Ready
		}
		slices.Sort(arrivals)
		mean.asked += (w.asked + shift).Seconds() / float64(len(r))
		for i, at := range arrivals {
			mean.arrivals[i] += (at + shift).Seconds() / float64(len(r))
		}
	}
	return mean
}

// watcher stands between an application and its session, and notes its request and its launches.
type watcher struct {
	workloads.Application
	workloads.Session
	masterStart time.Duration

	now, asked time.Duration
	launches   []launch
}

type launch struct {
	at   time.Duration
	node cluster.NodeID
}

func (w *watcher) Submission() workloads.Submission {
	s := w.Application.Submission()
	s.MasterStart = w.masterStart
	return s
}

func (w *watcher) Step(now time.Duration, session workloads.Session) workloads.Wait {
	w.Session, w.now, w.asked = session, now, min(w.asked, now)
	return w.Application.Step(now, w)
}

func (w *watcher) Launch(c workloads.Container, cost workloads.LaunchCost, runFor time.Duration) time.Duration {
	w.launches = append(w.launches, launch{w.now, c.Node})
	return w.Session.Launch(c, cost, runFor)
}
