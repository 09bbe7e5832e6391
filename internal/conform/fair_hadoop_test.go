//go:build hadoop

package conform

import (
	"math/rand/v2"
	"testing"

	"github.com/tidwall/gjson"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoop"
	"allocbench/internal/scheduler/fair"
	"allocbench/internal/settings"
)

// Steady shares decide no grant, so they are held to what the REST interface shows. Every case has
// the same queues, because Hadoop goes on counting those of the one before for some seconds.
func TestSteadySharesMatchHadoop(t *testing.T) {
	launcher := &hadoop.Launcher{LockStep: true}
	defer launcher.Close()
	for seed := range uint64(40) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), Case: &Case{Config: map[string]string{}}}
		g.useFair(rareTick)
		g.cluster()
		g.Set(settings.FairDefaultOrdering.Name(), "drf")
		g.Set(settings.FairQueues.Name("root"), "a,b,p")
		g.Set(settings.FairQueues.Name("root.p"), "a,b,c")
		for _, path := range []string{"root.a", "root.b", "root.p", "root.p.a", "root.p.b", "root.p.c"} {
			g.maybe(70, settings.FairWeight.Name(path), 0, 0.3, 2, 3, 9)
			g.maybe(35, settings.FairMinResources.Name(path), inGB(3), inGB(20))
			g.maybe(35, settings.FairMaxResources.Name(path), inGB(5), "15%", "30% memory, 80% cpu", "memory-mb=4096")
		}
		setup, err := g.Case.cluster()
		must(t, err)
		session, err := launcher.Open(t.Context(), setup)
		must(t, err)
		var total cluster.Resources
		for id, spec := range setup.Nodes {
			must(t, session.AddNode(0, cluster.NodeID(id), spec))
			total = total.Add(spec.Size)
		}
		page, err := session.Get("/ws/v1/cluster/scheduler")
		must(t, err)
		must(t, session.Close())

		shown := map[string]cluster.Resources{}
		for queues := []gjson.Result{gjson.GetBytes(page, "scheduler.schedulerInfo.rootQueue")}; len(queues) > 0; queues = queues[1:] {
			share := queues[0].Get("steadyFairResources")
			shown[queues[0].Get("queueName").Str] = cluster.Resources{Memory: cluster.MB(share.Get("memory").Int()), VCores: share.Get("vCores").Int()}
			queues = append(queues, queues[0].Get("childQueues.queue").Array()...)
		}
		config, err := fair.Config(setup.Settings, nil)
		must(t, err)
		for _, q := range config.SteadyShares(total) {
			if share, found := shown[q.Path]; !found || q.Share != share {
				t.Errorf("seed %d: %s has %v on Hadoop, but %v in the model", seed, q.Path, share, q.Share)
			}
		}
	}
}
