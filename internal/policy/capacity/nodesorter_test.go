package capacity

import (
	"math/rand/v2"
	"slices"
	"testing"

	"allocbench/allocator/cluster"
)

func TestUsageOrderIsThatOfAWholeSort(t *testing.T) {
	random, state := rand.New(rand.NewPCG(1, 1)), cluster.New(cluster.Options{})
	app, _ := state.AddApp(state.AddQueue(state.Root(), "q"), "u", cluster.AppSpec{})
	app.SetAsks([]cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: cluster.Resources{Memory: 1, VCores: 1}}, Count: 1 << 20}})
	committer, ceiling := state.NewCommitter(nil), cluster.Unlimited()
	var order usageOrder
	for round := range 300 {
		if round%10 == 0 {
			if _, err := state.AddNode(cluster.NodeSpec{Size: cluster.Resources{Memory: 1000, VCores: 1000}}); err != nil {
				t.Fatal(err)
			}
		}
		nodes := state.Nodes()
		for range random.IntN(5) {
			committer.Commit(0, &cluster.Proposal{Action: cluster.Grant, Ask: app.NextAsk(), Node: nodes[random.IntN(len(nodes))]}, &ceiling)
		}
		order.update(nodes)
		want := slices.SortedStableFunc(slices.Values(nodes), func(a, b *cluster.Node) int { return compareAmounts(a.Used(), b.Used()) })
		if !slices.Equal(order.appendTo(nil), want) {
			t.Fatalf("round %d: the nodes are out of order", round)
		}
	}
}
