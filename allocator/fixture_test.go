package allocator_test

import (
	"fmt"
	"strings"
	"testing"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/policy/capacity"
	configured "allocbench/internal/scheduler/capacity"
	"allocbench/internal/settings"
)

// slot is the smallest container. Every size here is a number of them.
var slot = cluster.Resources{Memory: 1024, VCores: 1, Extra1: 1}

// configure returns queues a and b of half the cluster each, with further keys as key=value.
func configure(t testing.TB, keys ...string) *capacity.Config {
	t.Helper()
	version, err := settings.ParseVersion("3.4")
	must(t, err)
	values := settings.New(version)
	for _, line := range append([]string{
		"resource-calculator=" + settings.DominantCalculatorClass, "maximum-am-resource-percent=1",
		"root.queues=a,b", "root.a.capacity=50", "root.b.capacity=50", "user-limit-factor=10",
	}, keys...) {
		key, value, _ := strings.Cut(line, "=")
		must(t, values.Set("yarn.scheduler.capacity."+key, value, input.Place{}))
	}
	must(t, values.Set("yarn.resource-types", "gpu", input.Place{}))
	config, err := configured.Config(values, cluster.Extras{"gpu"})
	must(t, err)
	return config
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a small cluster under the real policy and the real workers.
type rig struct {
	t       testing.TB
	policy  *capacity.Policy
	cluster *cluster.Cluster
	site    *allocator.Site
	workers []allocator.Worker
	apps    []*cluster.App
}

func newRig(t testing.TB, config *capacity.Config, async allocator.Async, nodeSlots ...int64) *rig {
	policy := capacity.New(config.Clone(), nil)
	r := &rig{t: t, policy: policy, cluster: policy.Cluster(), site: &allocator.Site{Policy: policy}}
	for _, slots := range nodeSlots {
		_, err := r.cluster.AddNode(cluster.NodeSpec{Size: slot.Times(slots)})
		must(t, err)
	}
	policy.NodesChanged(0)
	r.workers = async.New(r.site).(allocator.Background).Workers()
	return r
}

// submit adds an application that asks for count containers of a size in slots.
func (r *rig) submit(queue, user string, count int, slots int64) *cluster.App {
	id := cluster.AppID(len(r.apps))
	app, refusal := r.policy.Admit(0, allocator.Submission{ID: id, Name: fmt.Sprint("app", id), User: user, Queue: queue})
	if refusal != nil {
		r.t.Fatal(refusal)
	}
	r.apps = append(r.apps, app)
	ask(app, count, slots)
	return app
}

func ask(app *cluster.App, count int, slots int64) {
	app.SetAsks([]cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: slot.Times(slots)}, Count: count}})
}

// visit steps a worker a number of times.
func (r *rig) visit(worker, times int) {
	for range times {
		r.workers[worker].Step(0)
	}
}

func (r *rig) held() (containers int) {
	for _, app := range r.apps {
		containers += len(app.Containers(nil))
	}
	return containers
}

// overLimit returns an error if a node, a queue or, where given, a user in queue a holds more than it may.
func (r *rig) overLimit(userSlots int64) error {
	for _, node := range r.cluster.Nodes() {
		if !node.Used().FitsIn(node.Size) {
			return fmt.Errorf("node %d holds %v of %v", node.ID, node.Used(), node.Size)
		}
	}
	for _, q := range r.cluster.Queues() {
		if meter := &q.Usage[0]; !meter.Used().FitsIn(meter.Limit()) {
			return fmt.Errorf("queue %s holds %v, over its %v", q.Path, meter.Used(), meter.Limit())
		}
	}
	for _, app := range r.apps {
		if used := app.User.Usage[0].Used(); userSlots > 0 && app.Queue.Path == "root.a" && !used.FitsIn(slot.Times(userSlots)) {
			return fmt.Errorf("user %s holds %v, over %d slots", app.User.Name, used, userSlots)
		}
	}
	return nil
}
