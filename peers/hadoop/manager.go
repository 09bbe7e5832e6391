// Package hadoop puts a load through a stock ResourceManager. Unlike the product's hadoop target it
// does not play a realistic cluster: it drives the scheduler as hard as it can, with one connection
// and goroutine for each master, and no heartbeat that could not grant.
package hadoop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"allocbench/internal/hadoop/daemon"
	"allocbench/internal/hadoop/yarn"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/peers/load"
)

// Mode is a way to run the Capacity Scheduler.
type Mode struct {
	Name    string
	Threads int // zero places on heartbeats
}

// Modes are the contenders for the ResourceManager's best.
var Modes = []Mode{{"sync", 0}, {"async", 1}, {"async, 2 threads", 2}}

const heap = 6 << 10

// Manager is a ResourceManager that serves one shape after another, so that it stays warm.
type Manager struct {
	*daemon.Process
	mode    Mode
	version settings.Version
	tracker yarn.Tracker
	admin   yarn.Admin
	round   int      // names each shape's queues apart, since a queue keeps cached limits
	queues  []string // paths in use
}

// Start starts a ResourceManager. The caller must Close it.
func Start(ctx context.Context, version settings.Version, mode Mode, say func(string)) (*Manager, error) {
	installation, err := daemon.Find(ctx, version, say)
	if err != nil {
		return nil, err
	}
	m := &Manager{mode: mode, version: version}
	config, err := m.configure(1)
	if err != nil {
		return nil, err
	}
	if m.Process, err = daemon.Start(ctx, installation, config, daemon.Options{Heap: heap, Timeout: time.Minute}); err != nil {
		return nil, err
	}
	if m.tracker, err = yarn.DialTracker(m.Tracker, daemon.AdminUser); err == nil {
		m.admin, err = yarn.DialAdmin(m.Admin, daemon.AdminUser)
	}
	if err != nil {
		m.Stop()
		return nil, err
	}
	return m, nil
}

// Close stops the ResourceManager.
func (m *Manager) Close() {
	m.Stop()
	m.tracker.Close()
	m.admin.Close()
}

func (m *Manager) queue(name string) string { return fmt.Sprintf("r%d%s", m.round, name) }

// configure returns the fastest settings, with new queues in place of the old: no pause between
// sweeps, no limit on one heartbeat, memory alone counted, and no limit that can bind.
func (m *Manager) configure(queues int) (*daemon.Config, error) {
	values := settings.New(m.version)
	var err error
	set := func(key string, value any) {
		err = errors.Join(err, values.Set(key, fmt.Sprint(value), input.Place{}))
	}
	set(settings.AsyncEnable.Name(), m.mode.Threads > 0)
	set(settings.AsyncThreads.Name(), max(1, m.mode.Threads))
	set(settings.AsyncInterval.Name(), 0)
	set(settings.OffSwitchPerHeartbeat.Name(), 1_000_000)
	set(settings.AssignmentsPerHeartbeat.Name(), -1)
	set(settings.HeartbeatInterval.Name(), load.RareHeartbeat.Milliseconds()) // or sweeps would skip silent nodes
	set(settings.MaxAMPercent.Name(), 1)

	m.round++
	old := m.queues
	m.queues = nil
	var names []string
	for i := range queues {
		name := m.queue(load.QueueName(i))
		path := "root." + name
		names, m.queues = append(names, name), append(m.queues, path)
		set(settings.QueueCapacity.Name(path), 100/float64(queues))
		set(settings.QueueUserLimitFactor.Name(path), 10*queues)
	}
	set(settings.Queues.Name("root"), strings.Join(names, ","))
	if err != nil {
		return nil, err
	}
	config, err := daemon.NewConfig(values, nil, nil)
	if err != nil {
		return nil, err
	}
	return config.Deleting(old...), nil
}

// Measure returns the ResourceManager's rate on a shape, and leaves it empty again.
func (m *Manager) Measure(ctx context.Context, shape load.Shape, timing load.Timing) (load.Rate, error) {
	defer context.AfterFunc(ctx, m.Stop)()
	rate, err := m.measure(ctx, shape, timing)
	if err != nil && ctx.Err() == nil {
		err = m.Explain(err)
	}
	return rate, err
}

func (m *Manager) measure(ctx context.Context, shape load.Shape, timing load.Timing) (rate load.Rate, err error) {
	config, err := m.configure(shape.Queues)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(m.Reconfigure(config), m.admin.RefreshQueues()); err != nil {
		return 0, err
	}
	c := &simulated{Manager: m, shape: shape}
	if err := c.populate(ctx); err != nil {
		return 0, err
	}
	if shape.Churn {
		rate, err = c.churn(ctx, timing)
	} else {
		rate, err = c.fill(ctx, timing)
	}
	if err != nil {
		return 0, err
	}
	return rate, c.empty(ctx)
}

// awaitEvents does something, and waits until the scheduler has handled so many events of a kind.
func (m *Manager) awaitEvents(ctx context.Context, kind string, count int, do func() error) error {
	before, err := m.Handled(kind)
	if err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return m.Await(ctx, "handle "+kind, func() (bool, error) {
		handled, err := m.Handled(kind)
		return handled >= before+int64(count), err
	})
}
