package capacity_test

import (
	"testing"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/policy/capacity"
)

func TestLazyPreemptionKillsOnlyForAGrant(t *testing.T) {
	r := newRig(func(a *capacity.QueueConfig) { a.UserLimitFactor, a.Preemptable = 4, true }, func(config *capacity.Config) {
		config.Preemption = capacity.Preemption{
			Enabled: true, Lazy: true, Interval: time.Second, WaitBeforeKill: time.Second, PerRound: 1, NaturalTermination: 1,
		}
	})
	state, node := r.Cluster(), r.Cluster().Nodes()[0]
	var stopping []*cluster.Container
	state.Preempt = func(_ time.Duration, c *cluster.Container) {
		c.Ask.App.Release([]*cluster.Container{c}, func(c *cluster.Container) { stopping = append(stopping, c) })
	}
	holder := r.submit("a", "ann", 16)
	r.offer()
	for _, c := range holder.Containers(nil) {
		c.State = cluster.Running
	}
	late := r.submit("b", "bob", 3)
	for now := time.Second; now < 10*time.Second; now += time.Second {
		r.Tick(now, func(*cluster.Container) { t.Fatal("the monitor killed a container") })
	}
	if killable := len(state.KillableOn(node)); killable != 3 || holder.Used() != gb(16) {
		t.Fatalf("%d containers are killable and a holds %v; want 3, and all 16 GB", killable, holder.Used())
	}

	late.SetAsks([]cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: gb(1)}, Count: 2}})
	for _, want := range []string{"B", "B", ""} { // the node is overcommitted after each, until it reports
		if got := r.offer(); got != want || len(stopping) != len(want) {
			t.Fatalf("served %q for %d kills, want %q", got, len(stopping), want)
		}
		if err := state.Audit(); err != nil {
			t.Fatal(err)
		}
		for _, c := range stopping {
			state.Stopped(c)
		}
		stopping = nil
	}
	if killable := len(state.KillableOn(node)); killable != 1 || holder.Used() != gb(14) {
		t.Errorf("%d containers are killable and a holds %v; want 1, and 14 GB", killable, holder.Used())
	}
}
