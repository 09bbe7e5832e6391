package trial_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/trial"
	"allocbench/workloads"
	"allocbench/workloads/plain"
)

// dice draws the parts of a random trial.
type dice struct {
	*rand.Rand
	t      testing.TB
	values *settings.Values
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) set(key string, value any) {
	d.t.Helper()
	key = strings.Replace(key, "cs.", "yarn.scheduler.capacity.", 1)
	if err := d.values.Set(key, fmt.Sprint(value), input.Place{}); err != nil {
		d.t.Fatal(err)
	}
}

// scheduler sets a policy's own keys at random, and returns the leaf queues.
type scheduler func(dice) []string

func capacityScheduler(d dice) []string {
	d.set("cs.resource-calculator", pick(d, settings.DefaultCalculatorClass, settings.DominantCalculatorClass))
	d.set("cs.root.queues", "a,b")
	d.set("cs.root.a.capacity", 40)
	d.set("cs.root.b.capacity", 60)
	d.set("cs.root.b.queues", "x,y")
	d.set("cs.root.b.x.capacity", 50)
	d.set("cs.root.b.y.capacity", 50)
	d.set("cs.root.b.maximum-capacity", pick(d, 70, 100))
	for _, leaf := range []string{"a", "b.x", "b.y"} {
		d.set("cs.root."+leaf+".maximum-capacity", pick(d, 60, 100))
		d.set("cs.root."+leaf+".user-limit-factor", pick(d, 0.5, 1, 2, 10))
		d.set("cs.root."+leaf+".minimum-user-limit-percent", pick(d, 25, 100))
		d.set("cs.root."+leaf+".ordering-policy", pick(d, "fifo", "fair"))
	}
	d.set("cs.maximum-am-resource-percent", pick(d, 0.1, 0.5))
	d.set("cs.per-node-heartbeat.maximum-offswitch-assignments", pick(d, 1, 3))
	d.set("cs.reservations-continue-look-all-nodes", pick(d, true, true, false))
	d.set("cs.multi-node-placement-enabled", d.IntN(8) == 0)
	d.set("cs.schedule-asynchronously.maximum-threads", pick(d, 1, 1, 3))
	d.set("cs.schedule-asynchronously.scheduling-interval-ms", pick(d, 20, 100))
	d.set("cs.schedule-asynchronously.maximum-pending-backlogs", pick(d, 0, 100))
	if d.IntN(4) == 0 {
		const preemption = "yarn.resourcemanager.monitor.capacity.preemption."
		d.set("yarn.resourcemanager.scheduler.monitor.enable", true)
		d.set(preemption+"max_wait_before_kill", 2000)
		d.set(preemption+"total_preemption_per_round", 0.5)
		d.set(preemption+"intra-queue-preemption.enabled", pick(d, true, false))
	}
	return []string{"a", "x", "y"}
}

// labelledScheduler adds a label, which randomSetup gives to some nodes and applications, and the optional ways to preempt.
func labelledScheduler(d dice) []string {
	leaves := capacityScheduler(d)
	d.set(settings.NodeLabelsEnabled.Name(), true)
	d.set(settings.NonExclusiveLabels.Name(), pick(d, label, label, label, ""))
	d.set(settings.MasterLabel.Name(), pick(d, label, "", ""))
	d.set(settings.MastersBorrow.Name(), pick(d, true, false))
	for _, share := range []struct {
		path    string
		percent int
	}{{"root", 100}, {"root.a", 70}, {"root.b", 30}, {"root.b.x", 100}} {
		d.set(settings.LabelCapacity.Name(share.path, label), share.percent)
	}
	d.set("cs.root.b.y.accessible-node-labels", pick(d, label, "other"))
	if d.IntN(4) == 0 {
		d.set("cs.root.a.ordering-policy", "fifo-with-partitions")
		d.set(settings.QueueSeparateLabels.Name("root.a"), label)
	}
	if d.IntN(2) == 0 {
		d.set(settings.MonitorEnable.Name(), true)
		d.set(settings.PreemptionWait.Name(), 2000)
		d.set(settings.PreemptionPerRound.Name(), 0.5)
		d.set(settings.PreemptionBalanceWait.Name(), 4000)
		for _, key := range []*settings.Key[bool]{settings.PreemptionBalance, settings.PreemptionForReservations, settings.PreemptionReservedIsDemand} {
			d.set(key.Name(), pick(d, true, false))
		}
	}
	return leaves
}

const label = "core"

// randomSetup returns a small, contended trial with mixed sizes and timed events. One seed always
// gives the same one.
func randomSetup(t testing.TB, seed uint64, allocator string, policy scheduler) trial.Setup {
	d := dice{Rand: rand.New(rand.NewPCG(seed, 1)), t: t}
	version, err := settings.ParseVersion(pick(d, "3.4", "3.4", "3.4", "3.5", "2.7"))
	if err != nil {
		t.Fatal(err)
	}
	d.values = settings.New(version)
	leaves := policy(d)
	d.set("benchrun.async.batch", pick(d, 1, 1, 4))
	d.set("benchrun.cost.commit", pick(d, "25us", "3ms"))

	plan := sim.Input{Seed: seed, Deadline: 3 * time.Minute, Series: true}
	someLabel := func() string {
		if settings.NodeLabelsEnabled.Get(d.values) {
			return pick(d, label, "", "")
		}
		return ""
	}
	node := func() cluster.NodeSpec {
		size := cluster.Resources{Memory: pick[cluster.MB](d, 6144, 8192, 16384), VCores: pick[int64](d, 4, 8, 16)}
		return cluster.NodeSpec{Size: size, Rack: pick(d, "r1", "r2"), Label: someLabel()}
	}
	for range 2 + d.IntN(6) {
		plan.Nodes = append(plan.Nodes, node())
	}
	for i := range 1 + d.IntN(6) {
		spec := workloads.Spec{
			Submission: workloads.Submission{
				Name: fmt.Sprint("app", i), User: pick(d, "u1", "u2", "u3"), Queue: pick(d, leaves...),
				At: time.Duration(d.IntN(8)) * time.Second / 2, Requested: 1 + d.IntN(12),
				Master: pick(d, cluster.Resources{}, cluster.Resources{Memory: 1024, VCores: 1}), Label: someLabel(),
			},
			Size:  cluster.Resources{Memory: pick[cluster.MB](d, 1024, 1500, 3072, 5120), VCores: pick[int64](d, 1, 1, 3)},
			Sleep: pick(d, time.Second, 4*time.Second, workloads.Never),
		}
		if d.IntN(6) == 0 {
			spec.Prefer, spec.Strict = []cluster.NodeID{cluster.NodeID(d.IntN(2))}, d.IntN(3) == 0
		}
		plan.Apps = append(plan.Apps, plain.New(spec, pick(d, 100*time.Millisecond, time.Second)))
	}
	for range d.IntN(4) {
		plan.Events = append(plan.Events, sim.Event{
			At:   time.Duration(d.IntN(20)) * time.Second / 2,
			Kind: pick(d, sim.KillContainer, sim.KillApp, sim.LoseNode, sim.AddNode, sim.LoseHeartbeats),
			App:  "app0", N: 2, Node: cluster.NodeID(d.IntN(2)), Spec: node(), For: 4 * time.Second,
		})
	}
	return trial.Setup{Input: plan, Settings: d.values, Allocator: allocator}
}
