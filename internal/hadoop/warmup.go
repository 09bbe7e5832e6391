package hadoop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoop/yarn"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/yarnconf"
	"allocbench/workloads"
)

// A warm-up ends after this many grants, by when Java has compiled the scheduler, or this much time.
const (
	warmUpGrants = 30_000
	warmUpTime   = 3 * time.Second
	warmUpNodes  = 100
)

// warmUp has the running ResourceManager grant and release containers as fast as it can.
func warmUp(ctx context.Context, l *Launcher, c Cluster) (err error) {
	e, err := startExercise(ctx, l, c, warmUpNodes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	for _, master := range []cluster.Resources{{}, smallest} {
		if err := e.submit(master); err != nil {
			return err
		}
	}
	var reply workloads.Reply
	for granted, start := 0, time.Now(); granted < warmUpGrants && time.Since(start) < warmUpTime; granted += len(reply.Granted) {
		var release []cluster.ContainerID
		for _, container := range reply.Granted {
			release = append(release, container.ID)
		}
		reply.Granted = nil
		if err := e.Allocate(e.now(), 0, []workloads.Ask{{Size: smallest, Count: 2000}}, release, &reply); err != nil {
			return err
		}
		if err := e.heartbeatAll(); err != nil {
			return err
		}
	}
	return nil
}

// smallest is rounded up to the minimum allocation.
var smallest = cluster.Resources{Memory: 1, VCores: 1}

// exercise is a session on roomy nodes and one open queue, driven without a world.
type exercise struct {
	*Session
	posted  chan func(time.Duration) error
	masters int
	refusal error
}

const exerciseQueue = "benchrun-exercise"

// startExercise keeps those of c's settings that take a restart to change, so it runs in the same process.
func startExercise(ctx context.Context, l *Launcher, c Cluster, nodes int) (*exercise, error) {
	c.Settings, c.Nodes = c.Settings.Clone(), nil
	for _, entry := range c.Settings.Entries() {
		if d, _, _ := settings.Lookup(entry.Key); d.File == settings.FairAllocations || d.File == settings.CapacityScheduler && !d.Startup {
			c.Settings.Unset(entry.Key)
		}
	}
	queue := map[string]string{
		settings.Queues.Name("root"): exerciseQueue, settings.QueueCapacity.Name("root." + exerciseQueue): "100",
	}
	if yarnconf.IsFair(c.Settings) {
		queue = map[string]string{settings.FairQueues.Name("root"): exerciseQueue}
	}
	for key, value := range queue {
		if err := c.Settings.Set(key, value, input.Place{}); err != nil {
			return nil, err
		}
	}
	session, err := l.Open(ctx, c)
	if err != nil {
		return nil, err
	}
	e := &exercise{Session: session, posted: make(chan func(time.Duration) error, 8)}
	e.Attach(e)
	roomy := cluster.NodeSpec{Size: cluster.Resources{Memory: 1 << 20, VCores: 1 << 10, Extra1: 1 << 10, Extra2: 1 << 10}}
	if err = e.join(slices.Repeat([]cluster.NodeSpec{roomy}, nodes)); err == nil {
		err = e.wake()
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *exercise) now() time.Duration { return time.Since(e.epoch) }

// submit returns when one more application's master is running.
func (e *exercise) submit(master cluster.Resources) error {
	id := cluster.AppID(e.masters)
	if err := e.Submit(e.now(), id, &workloads.Submission{User: exerciseQueue, Queue: exerciseQueue, Master: master}); err != nil {
		return err
	}
	return e.check(e.server.Await(e.ctx, "start a master", func() (bool, error) {
		for len(e.posted) > 0 {
			if err := (<-e.posted)(e.now()); err != nil {
				return false, err
			}
		}
		if e.refusal != nil || e.masters > int(id) {
			return true, e.refusal
		}
		// One node will do, and all of them would crowd the submission out of the scheduler's queue.
		_, err := e.nodes[0].Heartbeat(yarn.Status{})
		return false, err
	}))
}

func (e *exercise) Post(f func(time.Duration) error)                { e.posted <- f }
func (e *exercise) Accepted(cluster.AppID, string)                  {}
func (e *exercise) MasterReady(cluster.AppID, *workloads.Container) { e.masters++ }

func (e *exercise) Rejected(_ cluster.AppID, why *sim.Refusal) {
	e.refusal = fmt.Errorf("it refused the application that warms it up: %s", why.Message)
}
