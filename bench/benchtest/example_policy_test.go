package benchtest_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/bench"
)

// smallestFirst is a policy with one queue. It serves whoever waits for the fewest containers.
type smallestFirst struct {
	state *cluster.Cluster
	queue *cluster.Queue
}

func newSmallestFirst(options cluster.Options) allocator.Policy {
	state := cluster.New(options)
	return smallestFirst{state, state.AddQueue(state.Root(), "root.default")}
}

func (s smallestFirst) Cluster() *cluster.Cluster { return s.state }

func (s smallestFirst) Admit(_ time.Duration, a allocator.Submission) (*cluster.App, *cluster.Refusal) {
	app, refusal := s.state.AddApp(s.queue, a.User, cluster.AppSpec{ID: a.ID, Name: a.Name, Master: a.Master})
	if refusal == nil {
		app.Activate()
	}
	return app, refusal
}

// NewView returns the policy itself, which keeps no order of its own between offers.
func (s smallestFirst) NewView(*cluster.Watcher) allocator.View { return s }

func (s smallestFirst) Propose(_ time.Duration, node *cluster.Node, p *cluster.Proposal) {
	for _, app := range s.state.Apps(nil) {
		if ask := app.NextAsk(); ask != nil && node.Takes(ask) && (p.Ask == nil || ask.Pending() < p.Ask.Pending()) {
			p.Action, p.Ask, p.Node = cluster.Grant, ask, node
		}
	}
}

// The same scenario can be given to benchtest.Run.
func Example_policy() {
	s := &bench.Scenario{Policy: newSmallestFirst}
	s.Apps = []bench.App{{Name: "large", Containers: new(60)}, {Name: "small", Containers: new(6)}}
	run, err := bench.Run(context.Background(), s, bench.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, app := range run.Cells[0].Trials[0].Apps {
		fmt.Printf("%s: %d containers in %.0f s\n", app.Name, app.Granted, *app.FullAllocation)
	}
	// Output:
	// large: 60 containers in 21 s
	// small: 6 containers in 2 s
}
