// Package fair is the Fair Scheduler as benchrun configures it. It turns the allocation file into
// settings and back, and settings into the policy's configuration.
package fair

import (
	"fmt"
	"strconv"
	"strings"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	policy "allocbench/internal/policy/fair"
	"allocbench/internal/scheduler"
	"allocbench/internal/settings"
	"allocbench/internal/snapshot/reply"
)

// Scheduler is the Fair Scheduler. Its asynchronous mode is continuous scheduling.
type Scheduler struct{}

// Facts implements [scheduler.Scheduler].
func (Scheduler) Facts() scheduler.Facts {
	return scheduler.Facts{
		Name: "fair", Title: "Fair Scheduler", Class: settings.FairSchedulerClass,
		AsyncKey: settings.FairContinuous, IntervalKey: settings.FairContinuousSleep, QueuesKey: settings.FairQueues,
		AsyncDeprecation: "Hadoop deprecates the Fair Scheduler's continuous scheduling, since it fights for the scheduler's lock " +
			"on clusters of more than about 100 nodes. It advises assignmultiple instead.",
		QueueFile: settings.FairAllocations, UpdateTick: true,
	}
}

// Owns implements [scheduler.Scheduler].
func (Scheduler) Owns(d settings.Declaration) bool {
	return d.File == settings.FairAllocations || strings.HasPrefix(d.Pattern, settings.FairPrefix)
}

// CountsVCores implements [scheduler.Scheduler].
func (Scheduler) CountsVCores(*settings.Values) bool { return true }

// Ignored implements [scheduler.Scheduler]. [Read] has already warned of the allocation file's elements.
func (Scheduler) Ignored(*settings.Values) []settings.Warning { return nil }

// Policy implements [scheduler.Scheduler]. In real time its sweeps are our own allocator's rather than Hadoop's.
func (Scheduler) Policy(v *settings.Values, trial scheduler.Trial) (allocator.Policy, error) {
	if len(trial.Labels) > 0 {
		return nil, input.Errorf("nodes have the label %q, but the Fair Scheduler does not support node labels", trial.Labels[0])
	}
	v = v.Clone()
	if err := v.Set(settings.FairContinuous.Name(), strconv.FormatBool(trial.Async), input.Place{}); err != nil {
		return nil, err
	}
	config, err := Config(v, trial.Extras)
	if err != nil {
		return nil, err
	}
	config.SweepAll = trial.RealTime
	return policy.New(config, trial.Seed), nil
}

// Async implements [scheduler.Scheduler].
func (Scheduler) Async(v *settings.Values, realTime bool) allocator.Async {
	config := scheduler.AsyncConfig(v, settings.FairContinuousSleep)
	if !realTime {
		config.Workers = 1 // Hadoop has one ContinuousSchedulingThread
	}
	return config
}

// Deployment implements [scheduler.Scheduler].
func (Scheduler) Deployment(v *settings.Values) scheduler.Deployment {
	return scheduler.Deployment{
		Settings: map[string]string{settings.SchedulerClass.Name(): settings.FairSchedulerClass},
		Files:    map[string][]byte{string(settings.FairAllocations): Write(v)},
	}
}

// DeclareNamed implements [scheduler.Scheduler]. The Fair Scheduler creates such queues by itself.
func (Scheduler) DeclareNamed(*settings.Values, scheduler.NamedQueues) ([]string, error) {
	return nil, nil
}

// Declare implements [scheduler.Scheduler].
func (Scheduler) Declare(v *settings.Values, tree *scheduler.Tree, _ []cluster.NodeSpec, at input.Place) error {
	f := settings.Filler{Values: v, At: at}
	tree.Parents(func(parent *scheduler.Tree, children string) {
		f.Set(settings.FairQueues.Name(parent.Path), children)
		for _, q := range parent.Children {
			f.Set(settings.FairWeight.Name(q.Path), fmt.Sprintf("%.4f", q.Weight))
		}
	})
	return f.Err
}

// Leaves implements [scheduler.Scheduler].
func (Scheduler) Leaves(v *settings.Values, _ cluster.Extras, _ cluster.Resources) ([]scheduler.Leaf, error) {
	if len(settings.FairQueues.Get(v, "root")) == 0 {
		return []scheduler.Leaf{{Name: "root.default", Weight: 1}}, nil
	}
	return leavesUnder(v, "root", 1), nil
}

func leavesUnder(v *settings.Values, path string, share float64) (leaves []scheduler.Leaf) {
	children := settings.FairQueues.Get(v, path)
	if len(children) == 0 && settings.FairQueueType.Get(v, path) == "leaf" {
		return []scheduler.Leaf{{Name: path, Weight: share}}
	}
	weight := func(child string) float64 { return float64(settings.FairWeight.Get(v, path+"."+child)) }
	var all float64
	for _, child := range children {
		all += weight(child)
	}
	for _, child := range children {
		if weight(child) > 0 {
			leaves = append(leaves, leavesUnder(v, path+"."+child, share*weight(child)/all)...)
		}
	}
	return leaves
}

// ReplyQueues implements [scheduler.Scheduler].
func (Scheduler) ReplyQueues(info reply.Object) *reply.Queue {
	if !info.Has("rootQueue") {
		return nil
	}
	return reply.ReadQueues(info.Child("rootQueue"), func(q reply.Object) []reply.Object {
		if wrapper := q.Child("childQueues"); wrapper.Has("queue") {
			return wrapper.List("queue")
		}
		return q.List("childQueues") // before 2.8 the list has no wrapper
	})
}

// Complete implements [scheduler.Scheduler].
func (Scheduler) Complete(f *settings.Filler, saved scheduler.Snapshot) ([]string, error) {
	if saved.HasAllocations {
		return nil, nil
	}
	return nil, f.At.Errorf("the Fair Scheduler's reply gives no weights or preemption settings; " +
		"copy fair-scheduler.xml and yarn-site.xml into the snapshot's folder, or pass them with --conf")
}
