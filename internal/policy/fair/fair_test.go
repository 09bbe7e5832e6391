package fair_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/policy/fair"
	fairconf "allocbench/internal/scheduler/fair"
	"allocbench/internal/settings"
	"allocbench/internal/view/refusal"
)

type fataler interface{ Fatal(...any) }

// rig drives a policy by hand.
type rig struct {
	t      fataler
	config *fair.Config
	policy *fair.Policy
	placer *allocator.Placer
	apps   []*cluster.App
	now    time.Duration
}

func size(gb, vcores int64) cluster.Resources {
	return cluster.Resources{Memory: cluster.MB(gb * 1024), VCores: vcores}
}

// newRig takes settings as KEY=VALUE. A leading dot stands for yarn.scheduler.fair.
func newRig(t fataler, nodes int, nodeSize cluster.Resources, pairs ...string) *rig {
	v := settings.New(settings.DefaultVersion)
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if rest, short := strings.CutPrefix(key, "."); short {
			key = settings.FairPrefix + rest
		}
		if err := v.Set(key, value, input.Place{}); err != nil {
			t.Fatal(err)
		}
	}
	config, err := fairconf.Config(v, nil)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, config: config, policy: fair.New(config, 1)}
	r.placer = (&allocator.Site{Policy: r.policy}).NewPlacer()
	for range nodes {
		if _, err := r.policy.Cluster().AddNode(cluster.NodeSpec{Size: nodeSize}); err != nil {
			t.Fatal(err)
		}
		r.policy.NodesChanged(0)
	}
	return r
}

func (r *rig) submit(queue string, count int, each cluster.Resources, master bool) *cluster.App {
	app, refusal := r.policy.Admit(r.now, allocator.Submission{ID: cluster.AppID(len(r.apps)), User: "u", Queue: queue})
	if refusal != nil {
		r.t.Fatal(refusal)
	}
	r.apps = append(r.apps, app)
	app.SetAsks([]cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: each, Master: master}, Count: count}})
	return app
}

// tick lets a second pass.
func (r *rig) tick() {
	for end := r.now + time.Second; r.now < end; r.now = min(end, max(r.now, r.policy.NextTick())) {
		r.policy.Tick(r.now, func(*cluster.Container) { r.t.Fatal("nothing should be preempted") })
	}
}

// beats offers each node in turn, n times in all, and returns a word for each offer: the letters
// of the applications served, in order of application, or a dash.
func (r *rig) beats(n int) string {
	var words []string
	for i := range n {
		nodes := r.policy.Cluster().Nodes()
		r.placer.Pass(r.now, nodes[i%len(nodes)])
		word := ""
		for _, app := range r.apps {
			word += strings.Repeat(string(rune('A'+app.ID)), len(app.Collect(allocator.Never, nil)))
		}
		if word == "" {
			word = "-"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestAnAskWaitsForTheUpdateTick(t *testing.T) {
	r := newRig(t, 1, size(8, 8))
	r.submit("a", 2, size(1, 1), false)
	expect(t, "before the tick", r.beats(1), "-")
	r.tick()
	expect(t, "after it", r.beats(3), "A A -")
	r.tick()
	expect(t, "the next tick of an unchanged cluster", r.policy.NextTick(), allocator.Never)
}

func TestAssignMultiple(t *testing.T) {
	for want, pairs := range map[string][]string{
		"A A A A":      nil,
		"AAAAA AA A -": {".assignmultiple=true", ".max.assign=3"},
		"AAA AAA AA -": {".assignmultiple=true", ".max.assign=3", ".dynamic.max.assign=false"},
	} {
		r := newRig(t, 1, size(8, 8), pairs...)
		r.submit("a", 20, size(1, 1), false)
		r.tick()
		expect(t, fmt.Sprint(pairs), r.beats(4), want)
	}
}

func TestOrder(t *testing.T) {
	for _, c := range []struct{ setting, queues, want string }{
		{"fair.root.b.weight=3", "a b", "A B B B A B"},
		{"fair.root.b.weight=0", "a b", "A A A A B B"},
		{"fair.root.b.minResources=3072 mb, 0 vcores", "a b", "B B B A A A"},
		{"fair.root.a.maxResources=1024 mb, 9 vcores", "a b", "A B B B B -"},
		{"fair.root.a.schedulingPolicy=fifo", "a a", "A A A A B B"},
		{"fair.root.a.schedulingPolicy=fair", "a a", "A B A B A B"},
		{"fair.root.schedulingPolicy=drf", "a b", "A B B B A B"}, // A's containers have three vcores
	} {
		r := newRig(t, 1, size(32, 32), "fair.root.queues=a,b", c.setting)
		queues := strings.Fields(c.queues)
		r.submit(queues[0], 4, size(1, 3), false)
		r.submit(queues[1], 4, size(1, 1), false)
		r.tick()
		expect(t, c.setting, r.beats(6), c.want)
	}
}

func TestPlacement(t *testing.T) {
	const rules = "fair.queuePlacementPolicy="
	for _, c := range []struct{ setting, queue, want string }{
		{".sizebasedweight=false", "", "root.j_dot_doe"},
		{".sizebasedweight=false", "x.y", "root.x.y"},
		{".sizebasedweight=false", "teams", "root.teams is not a leaf queue"},
		{".sizebasedweight=false", "ops.x", "queue root.ops.x cannot be created: root.ops is a leaf"},
		{".sizebasedweight=false", "x.", `"x." is not a legal queue name`},
		{".user-as-default-queue=false", "default", "root.default"},
		{".allow-undeclared-pools=false", "x", "root.default"},
		{rules + "primaryGroup", "ops", "root.staff"},
		{rules + "secondaryGroupExistingQueue, reject", "", "root.ops"},
		{rules + "nestedUserQueue in default queue=teams", "", "root.teams.j_dot_doe"},
		{rules + "nestedUserQueue in specified, default", "ops", "root.default"},
		{rules + "specified create=false, reject", "x", "the placement rules reject an application of user j.doe that names queue x"},
		{"fair.root.ops.aclSubmitApps=boss", "ops", "root.ops"},
		{"fair.root.aclSubmitApps=boss", "ops", `user "j.doe" is in no ACL of queue root.ops or its parents`},
		{"fair.root.aclSubmitApps= ops", "x", "root.x"},
	} {
		r := newRig(t, 1, size(8, 8), "fair.root.queues=ops,teams", "fair.root.teams.type=parent", "fair.root.aclAdministerApps= ", c.setting)
		got := ""
		if app, why := r.policy.Admit(0, allocator.Submission{User: "j.doe", Groups: []string{"staff", "ops"}, Queue: c.queue}); why != nil {
			got = refusal.Text(why)
		} else {
			got = app.Queue.Path
		}
		expect(t, c.setting+", naming "+c.queue, got, c.want)
	}
}

func TestSteadyShares(t *testing.T) {
	r := newRig(t, 0, size(0, 0), "fair.root.queues=a,b,c,d", "fair.root.a.maxResources=10%", "fair.root.b.minResources=40000 mb, 0 vcores",
		"fair.root.c.weight=4", "fair.root.c.queues=x,y", "fair.root.c.y.weight=0")
	got := map[string]cluster.MB{}
	for _, q := range r.config.SteadyShares(cluster.Resources{Memory: 100000, VCores: 100}) {
		got[q.Path] = q.Share.Memory
	}
	expect(t, "shares", got, map[string]cluster.MB{
		"root": 100000, "root.a": 10000, "root.b": 40000, "root.c": 40000, "root.c.x": 40000, "root.c.y": 0, "root.d": 10000,
	})
}

func TestNoGrantPassesALimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string, most int64) int64 { return rapid.Int64Range(1, most).Draw(t, name) }
		limits := map[string]cluster.Resources{"root.p": size(draw("gb", 20), draw("vcores", 20)), "root.p.x": size(draw("gb", 20), draw("vcores", 20))}
		pairs := []string{
			"fair.root.queues=a,p", "fair.root.p.queues=x,y", "fair.queueMaxAMShareDefault=0.25", "fair.root.p.maxRunningApps=3",
			"fair.defaultQueueSchedulingPolicy=" + rapid.SampledFrom([]string{"fair", "drf"}).Draw(t, "policy"),
			fmt.Sprint(".assignmultiple=", rapid.Bool().Draw(t, "multiple")),
		}
		for path, limit := range limits {
			pairs = append(pairs, fmt.Sprintf("fair.%s.maxResources=%d mb, %d vcores", path, limit.Memory, limit.VCores))
		}
		r := newRig(t, 4, size(8, 8), pairs...)
		for range draw("apps", 10) {
			count, master := int(draw("count", 12)), rapid.Bool().Draw(t, "master")
			if master {
				count = 1
			}
			r.submit(rapid.SampledFrom([]string{"a", "p.x", "p.y"}).Draw(t, "queue"), count, size(draw("gb", 4), draw("vcores", 4)), master)
			r.tick()
			r.beats(int(draw("beats", 12)))
		}
		running := 0
		for _, app := range r.apps {
			if !app.Used().IsZero() && app.Queue.Path != "root.a" {
				running++
			}
		}
		for _, q := range r.policy.Cluster().Queues() {
			if limit, limited := limits[q.Path]; limited && !q.Usage[0].Used().FitsIn(limit) || !q.Masters.Used().FitsIn(size(8, 8)) {
				t.Fatalf("%s holds %v, of which masters %v", q.Path, q.Usage[0].Used(), q.Masters.Used())
			}
		}
		if err := r.policy.Cluster().Audit(); err != nil || running > 3 {
			t.Fatal(err, running)
		}
	})
}

func TestAnOfferAllocatesNothing(t *testing.T) {
	r := newRig(t, 1, size(1000, 1000), "fair.defaultQueueSchedulingPolicy=drf", ".preemption=true")
	for i := range 10 {
		r.submit(fmt.Sprint("q", i%3), 1_000_000, size(2, 1), false)
	}
	r.tick()
	var granted []*cluster.Container
	node, grants := r.policy.Cluster().Nodes()[0], 0
	allocations := testing.AllocsPerRun(1000, func() {
		r.placer.Pass(0, node)
		for _, app := range r.apps {
			granted = app.Collect(allocator.Never, granted[:0])
			grants += len(granted)
			app.Release(granted, nil)
		}
	})
	expect(t, "allocations and grants", []float64{allocations, float64(grants)}, []float64{0, 1001})
}
