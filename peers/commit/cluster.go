package commit

import (
	"sync"

	"allocbench/allocator/cluster"
	"allocbench/peers/load"
)

// realCommit is the product's own commit, collect and release. With a mutex they still make their
// atomic steps, so that figure errs against the mutex; the bare counters err in its favour.
type realCommit struct {
	cluster *cluster.Cluster
	apps    []*cluster.App
	mutex   *sync.Mutex // nil when lock-free
}

func newRealCommit(shape load.Shape, locked bool) (*realCommit, error) {
	b := &realCommit{cluster: cluster.New(cluster.Options{Calculator: cluster.Dominant})}
	if locked {
		b.mutex = new(sync.Mutex)
	}
	for range shape.Nodes {
		if _, err := b.cluster.AddNode(cluster.NodeSpec{Size: shape.Node()}); err != nil {
			return nil, err
		}
	}
	var leaves []*cluster.Queue
	for queue := range shape.Queues {
		leaves = append(leaves, b.cluster.AddQueue(b.cluster.Root(), "root."+load.QueueName(queue)))
	}
	for i := range shape.Apps {
		spec, _ := shape.Spec(i)
		app, refusal := b.cluster.AddApp(leaves[i%len(leaves)], spec.User, cluster.AppSpec{ID: cluster.AppID(i), Name: spec.Name})
		if refusal != nil {
			return nil, refusal
		}
		app.Activate()
		b.apps = append(b.apps, app)
	}
	return b, nil
}

func (b *realCommit) lock() {
	if b.mutex != nil {
		b.mutex.Lock()
	}
}

func (b *realCommit) unlock() {
	if b.mutex != nil {
		b.mutex.Unlock()
	}
}

func (b *realCommit) worker(batch int) func(app, node int) int {
	committer, nodes, ceiling := b.cluster.NewCommitter(nil), b.cluster.Nodes(), cluster.Unlimited()
	ask := []cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: load.Container}, Count: wave}}
	proposal := cluster.Proposal{Action: cluster.Grant}
	var chosen []*cluster.Node
	var held []*cluster.Container
	return func(index, node int) (granted int) {
		app := b.apps[index]
		app.SetAsks(ask)
		proposal.Ask = app.NextAsk()
		for range wave / batch {
			for chosen = chosen[:0]; len(chosen) < batch; node = following(node, len(nodes)) {
				chosen = append(chosen, nodes[node])
			}
			proposal.Node, proposal.More = chosen[0], chosen[1:]
			b.lock()
			granted += committer.Commit(0, &proposal, &ceiling)
			b.unlock()
		}
		b.lock()
		held = app.Collect(0, held[:0])
		app.Release(held, nil)
		b.unlock()
		return granted
	}
}

func (b *realCommit) check(int64) error { return b.cluster.Audit() }
