package allocator_test

import (
	"slices"
	"testing"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
)

var twoShards = allocator.Async{Workers: 2, Batch: 2}

func nodesOf(app *cluster.App) (nodes []cluster.NodeID) {
	for _, c := range app.Containers(nil) {
		nodes = append(nodes, c.Node.ID)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// inTurns steps both workers by turns for long enough to fill the cluster.
func (r *rig) inTurns() {
	for range 200 {
		r.visit(0, 1)
		r.visit(1, 1)
	}
}

func TestWorkersKeepToTheirShardsWhileThereIsRoomForAll(t *testing.T) {
	r := newRig(t, configure(t), twoShards, 10, 10, 10, 10)
	a, b := r.submit("a", "ann", 16, 1), r.submit("b", "bob", 16, 1)
	r.inTurns()
	if got := nodesOf(a); !slices.Equal(got, []cluster.NodeID{0, 1}) {
		t.Errorf("a is on nodes %v", got)
	}
	if got := nodesOf(b); !slices.Equal(got, []cluster.NodeID{2, 3}) {
		t.Errorf("b is on nodes %v", got)
	}
}

func TestOrderErrorCountsThoseWhoWaitOnOtherShards(t *testing.T) {
	r := newRig(t, configure(t), twoShards, 10, 10, 10, 10)
	r.submit("a", "ann", 2, 1)
	r.submit("b", "bob", 5, 1)
	r.visit(0, 1)
	if counts := r.site.Counts(); counts.Grants != 2 || counts.Ahead != 5+6 {
		t.Errorf("%d grants are %d ahead in all, want 2 that are 5 and 6 ahead", counts.Grants, counts.Ahead)
	}
}

func TestShardsDoNotDecideWhoGetsAFullCluster(t *testing.T) {
	r := newRig(t, configure(t, "root.a.capacity=90", "root.b.capacity=10"), twoShards, 25, 25, 25, 25)
	a := r.submit("a", "ann", 100, 1)
	r.submit("b", "bob", 100, 1)
	r.inTurns()
	if got := len(a.Containers(nil)); r.held() != 100 || got < 88 || got > 92 {
		t.Errorf("the queue with 90%% got %d of %d containers", got, r.held())
	}
}

func TestAShardCanOutgrowItsNodes(t *testing.T) {
	r := newRig(t, configure(t), twoShards, 10, 10, 10, 10)
	r.submit("a", "ann", 35, 1)
	r.visit(0, 200)
	if r.held() != 35 {
		t.Errorf("%d of 35 granted", r.held())
	}
}

func TestAnAskFindsItsNodeOnAnotherShard(t *testing.T) {
	r := newRig(t, configure(t, "rack-locality-additional-delay=40"), twoShards, 10, 10, 10, 10)
	app := r.submit("a", "ann", 0, 1)
	app.SetAsks([]cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: slot, Prefer: []cluster.NodeID{3}}, Count: 1}})
	r.submit("a", "bob", 12, 1) // which would keep the worker on its shard
	r.visit(0, 200)
	if got := nodesOf(app); !slices.Equal(got, []cluster.NodeID{3}) {
		t.Errorf("it prefers node 3 and is on %v", got)
	}
}

func TestABusyWorkerServesTheShardOfOneThatHasStopped(t *testing.T) {
	r := newRig(t, configure(t), twoShards, 10, 10, 10, 10)
	busy, neglected := r.submit("a", "ann", 2, 1), r.submit("b", "bob", 1, 1)
	r.visit(0, 1)
	busy.Collect(0, nil) // it keeps these, which puts it behind the other in the exact order
	for range 200 {
		ask(busy, 4, 1)
		r.visit(0, 1)
		busy.Release(busy.Collect(0, nil), nil)
	}
	if len(neglected.Containers(nil)) != 1 {
		t.Error("it is still waiting")
	}
}
