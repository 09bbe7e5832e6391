package preempt_test

import (
	"slices"
	"testing"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/policy/capacity/preempt"
)

func gb(n int64) cluster.Resources { return cluster.Resources{Memory: 1024}.Times(n) }

// Of two queues with 5 GB each, one holds all ten containers of 1 GB, granted at times 0 to 9.
func TestPreemptionBetweenQueues(t *testing.T) {
	for _, test := range []struct {
		name               string
		pending, allowance int64
		natural, deadZone  float64
		preemptable        bool
		want               []time.Duration
	}{
		{"down to the guarantee, newest first", 9, 10, 1, 0, true, []time.Duration{9, 8, 7, 6, 5}},
		{"only what is asked for", 2, 10, 1, 0, true, []time.Duration{9, 8}},
		{"within the round's allowance", 9, 3, 1, 0, true, []time.Duration{9, 8, 7}},
		{"natural termination", 9, 10, 0.2, 0, true, []time.Duration{9}},
		{"dead zone", 9, 10, 1, 1, true, nil},
		{"disabled for the queue", 9, 10, 1, 0, false, nil},
	} {
		c := cluster.New(cluster.Options{})
		node, _ := c.AddNode(cluster.NodeSpec{Size: gb(10)})
		app, _ := c.AddApp(c.AddQueue(c.Root(), "root.a"), "ann", cluster.AppSpec{})
		app.SetAsks([]cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: gb(1)}, Count: 10}})
		for at := range time.Duration(10) {
			c.NewCommitter(nil).Commit(at, &cluster.Proposal{Action: cluster.Grant, Ask: app.NextAsk(), Node: node}, new(cluster.Unlimited()))
		}
		holder := preempt.Queue{Guarantee: gb(5), Maximum: gb(10), AbsoluteCapacity: 0.5}
		starved := holder
		holder.Used, holder.Preemptable = gb(10), test.preemptable
		holder.Apps = func() []*preempt.App { return []*preempt.App{{App: app, Used: gb(10)}} }
		starved.Pending, starved.Unreserved = gb(test.pending), gb(test.pending)
		round := preempt.Round{
			Scale: cluster.Scale{Total: gb(10)}, Minimum: gb(1), NaturalTermination: test.natural, DeadZone: test.deadZone,
			Allowed: gb(test.allowance),
		}
		round.Run(&preempt.Queue{Guarantee: gb(10), Maximum: gb(10), Used: gb(10), Children: []*preempt.Queue{&holder, &starved}})
		var got []time.Duration
		for _, victim := range round.Chosen {
			got = append(got, victim.GrantedAt)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: chose %v, want %v", test.name, got, test.want)
		}
	}
}
