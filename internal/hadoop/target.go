package hadoop

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/record"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/trial"
)

// Target runs trials one at a time on a stock ResourceManager. It starts and warms one up when a
// trial needs other start-up settings than the last. The zero value is ready; Close it after use.
type Target struct {
	Launcher
	warmed   *server
	version  string
	warnOnce sync.Once
}

// One goroutine plays every node and master, so when it is this busy their calls queue behind each other.
const overloaded = "Calls to Hadoop filled more than half of a trial, so heartbeats may have been late and its times too long. " +
	"Use fewer nodes or a quieter machine."

var _ trial.Target = (*Target)(nil)

// ClusterOf returns the cluster that a trial needs. It refuses what Hadoop cannot be made to do.
func ClusterOf(setup trial.Setup) (Cluster, error) {
	if setup.Custom != nil {
		return Cluster{}, input.Errorf("Hadoop has no allocator %q; the hadoop target runs sync and async", setup.Allocator)
	}
	c := Cluster{Settings: setup.Settings.Clone(), Extras: setup.Extras, Nodes: slices.Clone(setup.Input.Nodes), Groups: map[string][]string{}}
	for _, event := range setup.Input.Events {
		if event.Kind == sim.AddNode {
			c.Nodes = append(c.Nodes, event.Spec)
		}
	}
	for _, app := range setup.Input.Apps {
		submission := app.Submission()
		if len(c.Groups[submission.User]) == 0 {
			c.Groups[submission.User] = submission.Groups
		}
		if err := c.admits(&submission); err != nil {
			return Cluster{}, err
		}
	}
	// The model keeps partitions apart whether or not the settings turn labels on.
	if slices.ContainsFunc(c.Nodes, func(node cluster.NodeSpec) bool { return node.Label != "" }) {
		if err := c.Settings.Set(settings.NodeLabelsEnabled.Name(), "true", input.Place{}); err != nil {
			return Cluster{}, err
		}
	}
	return c, c.Settings.Set(c.scheduler().Facts().AsyncKey.Name(), strconv.FormatBool(setup.Allocator == record.Async), input.Place{})
}

// Run implements [trial.Target].
func (t *Target) Run(ctx context.Context, setup trial.Setup) (record.Trial, error) {
	c, err := ClusterOf(setup)
	if err != nil {
		return record.Trial{}, err
	}
	plan, err := setup.Complete()
	if err != nil {
		return record.Trial{}, err
	}
	session, err := t.openWarm(ctx, c)
	if err != nil {
		return record.Trial{}, err
	}
	t.version = session.Version()
	result, err := play(ctx, session, plan)
	if err = cmp.Or(err, session.Close()); err != nil {
		return record.Trial{}, err
	}
	if elapsed := float64(result.Elapsed); elapsed > 1 && session.blocked.Seconds() > elapsed/2 {
		t.warnOnce.Do(func() { t.say(overloaded) })
		for i := range result.Apps {
			result.Apps[i].Notes = append(result.Apps[i].Notes, overloaded)
		}
	}
	return result, nil
}

// Version returns the release on which the last trial ran, as it reports itself.
func (t *Target) Version() string { return t.version }

// openWarm first opens a session on the real configuration, so that a refusal of it comes at once.
func (t *Target) openWarm(ctx context.Context, c Cluster) (*Session, error) {
	session, err := t.Open(ctx, c)
	if err != nil || t.server == t.warmed {
		return session, err
	}
	if err := session.Close(); err != nil {
		return nil, err
	}
	if err := warmUp(ctx, &t.Launcher, c); err != nil {
		return nil, err
	}
	t.warmed = t.server
	if session, err = t.Open(ctx, c); err == nil && t.server != t.warmed {
		t.say("The ResourceManager takes these queues only when it starts, so this trial runs on one that is not warmed up.")
	}
	return session, err
}

func play(ctx context.Context, session *Session, plan sim.Input) (record.Trial, error) {
	if err := session.join(plan.Nodes); err != nil {
		return record.Trial{}, err
	}
	if err := session.submitEarly(plan.Apps); err != nil {
		return record.Trial{}, err
	}
	if err := session.wake(); err != nil {
		return record.Trial{}, err
	}
	session.timed = true
	clock := new(sim.WallClock)
	clock.Started = func() { session.epoch = time.Now().Add(-clock.Now()) }
	return trial.Play(ctx, plan, session, clock)
}
