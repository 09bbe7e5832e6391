package cluster_test

import (
	"testing"

	"allocbench/allocator/cluster"
)

func gb(n int64) cluster.Resources { return cluster.Resources{Memory: 1024, VCores: 1}.Times(n) }

// newAsk returns an ask for count containers of 2 GB, on three nodes of 4 GB. The cluster is audited at the end.
func newAsk(t *testing.T, count int) (*cluster.Cluster, *cluster.Ask) {
	c := cluster.New(cluster.Options{ChargeReservations: true})
	for range 3 {
		if _, err := c.AddNode(cluster.NodeSpec{Size: gb(4)}); err != nil {
			t.Fatal(err)
		}
	}
	app, _ := c.AddApp(c.AddQueue(c.Root(), "root.a"), "ann", cluster.AppSpec{})
	app.SetAsks([]cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: gb(2)}, Count: count}})
	t.Cleanup(func() {
		if err := c.Audit(); err != nil {
			t.Error(err)
		}
	})
	return c, app.NextAsk()
}

func commit(c *cluster.Cluster, p cluster.Proposal) int {
	return c.NewCommitter(nil).Commit(0, &p, new(cluster.Unlimited()))
}

func TestACommitGrantsWhatEveryLimitAllows(t *testing.T) {
	for _, test := range []struct {
		asked, want      int
		user, leaf, root int64
	}{{9, 3, 99, 99, 99}, {2, 2, 99, 99, 99}, {9, 1, 3, 99, 99}, {9, 2, 99, 4, 99}, {9, 0, 99, 99, 1}} {
		c, ask := newAsk(t, test.asked)
		ask.App.Queue.Usage[0].SetLimit(gb(test.leaf))
		c.Root().Usage[0].SetLimit(gb(test.root))
		p := cluster.Proposal{Action: cluster.Grant, Ask: ask, Node: c.Node(0), More: c.Nodes()[1:]}
		if got := c.NewCommitter(nil).Commit(0, &p, new(gb(test.user))); got != test.want || ask.Pending() != test.asked-got {
			t.Errorf("%+v: granted %d, and %d are pending", test, got, ask.Pending())
		}
	}
}

func TestAReservationHoldsItsNodeAndIsChargedOnce(t *testing.T) {
	c, ask := newAsk(t, 2)
	node := c.Node(0)
	commit(c, cluster.Proposal{Action: cluster.Reserve, Ask: ask, Node: node})
	grant := cluster.Proposal{Action: cluster.Grant, Ask: ask, Node: node}
	if commit(c, grant) != 0 {
		t.Error("an ordinary grant took the reserved node")
	}
	grant.From = node.Reservation()
	if commit(c, grant) != 1 || node.Reservation() != nil || ask.App.Queue.Usage[0].Used() != gb(2) {
		t.Errorf("after the reservation was fulfilled the queue holds %v", ask.App.Queue.Usage[0].Used())
	}
}

func TestARunningContainerKeepsItsNodeUntilItStops(t *testing.T) {
	c, ask := newAsk(t, 1)
	commit(c, cluster.Proposal{Action: cluster.Grant, Ask: ask, Node: c.Node(0)})
	held := ask.App.Collect(0, nil)
	id := held[0].ID()
	held[0].State = cluster.Running
	ask.App.Release(held, func(*cluster.Container) {})
	if !c.Allocated(0).IsZero() || c.Node(0).Used() != gb(2) {
		t.Errorf("released: the queues hold %v and the node %v", c.Allocated(0), c.Node(0).Used())
	}
	if c.Stopped(held[0]); !c.Node(0).Used().IsZero() || c.Container(id) != nil {
		t.Errorf("stopped: the node holds %v", c.Node(0).Used())
	}
}

func TestWatchersHearOfAFailedCommitOnlyIfConcurrent(t *testing.T) {
	for _, single := range []bool{false, true} {
		c, ask := newAsk(t, 1)
		c.SingleThreaded = single
		c.Root().Usage[0].SetLimit(gb(1))
		watcher := c.Watch(nil)
		watcher.Drain(func(cluster.Slot, *cluster.App) {})
		if commit(c, cluster.Proposal{Action: cluster.Grant, Ask: ask, Node: c.Node(0)}); watcher.Quiet() != single {
			t.Errorf("single-threaded %v: quiet is %v", single, watcher.Quiet())
		}
	}
}
