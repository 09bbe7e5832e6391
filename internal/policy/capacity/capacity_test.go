package capacity_test

import (
	"strings"
	"testing"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/policy/capacity"
)

func gb(n int64) cluster.Resources { return cluster.Resources{Memory: 1024, VCores: 1}.Times(n) }

// rig is one node of 16 GB, of which queue a is guaranteed a quarter and queue b the rest.
type rig struct {
	*capacity.Policy
	placer *allocator.Placer
	apps   []*cluster.App
}

func newRig(adjust func(a *capacity.QueueConfig), options ...func(*capacity.Config)) *rig {
	root := &capacity.QueueConfig{Path: "root", Name: "root", MaxParallel: 99, Ordering: capacity.Utilization}
	for i, name := range []string{"a", "b"} {
		share := capacity.Share{Capacity: capacity.Uniform(capacity.Percent, float64(25+50*i)), AMPercent: 0.25}
		root.Children = append(root.Children, &capacity.QueueConfig{
			Path: "root." + name, Name: name, Parent: root, Leaf: true, Shares: map[string]capacity.Share{"": share},
			UserLimitPercent: 100, UserLimitFactor: 1, MaxApplications: 99, MaxParallel: 99, MaximumAllocation: gb(8),
		})
	}
	adjust(root.Children[0])
	config := &capacity.Config{Root: root, Minimum: gb(1), MaxApplications: 99, DefaultMaxParallel: 99}
	for _, option := range options {
		option(config)
	}
	r := &rig{Policy: capacity.New(config, nil)}
	r.placer = (&allocator.Site{Policy: r.Policy}).NewPlacer()
	_, _ = r.Cluster().AddNode(cluster.NodeSpec{Size: gb(16)})
	r.NodesChanged(0)
	return r
}

func (r *rig) submit(queue, user string, count int) *cluster.App {
	app, _ := r.Admit(0, allocator.Submission{ID: cluster.AppID(len(r.apps)), Queue: queue, User: user})
	app.SetAsks([]cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: gb(1)}, Count: count}})
	r.apps = append(r.apps, app)
	return app
}

// offer returns a letter for each application served, until an offer grants nothing.
func (r *rig) offer() (served string) {
	for r.placer.Offer(0, r.Cluster().Nodes()[0]) {
		for _, app := range r.apps {
			served += strings.Repeat(string(rune('A'+app.ID)), len(app.Collect(allocator.Never, nil)))
		}
	}
	return served
}

func TestWhoIsServed(t *testing.T) {
	for _, test := range []struct {
		name, second, want string
		adjust             func(a *capacity.QueueConfig)
	}{
		{"queues by use of their guarantee", "b", "BABBBAAAA", func(*capacity.QueueConfig) {}},
		{"fifo, to one container over the user limit", "a", "AAAAA", func(*capacity.QueueConfig) {}},
		{"fair ordering", "a", "ABABABABAAAAA", func(a *capacity.QueueConfig) { a.Ordering, a.UserLimitFactor = capacity.Fair, 3 }},
		{"max-parallel-apps", "a", "AAAAAAAAA", func(a *capacity.QueueConfig) { a.MaxParallel, a.UserLimitFactor = 1, 3 }},
	} {
		r := newRig(test.adjust)
		r.submit("a", "ann", 9)
		r.submit(test.second, "ann", 4)
		if got := r.offer(); got != test.want {
			t.Errorf("%s: served %s, want %s", test.name, got, test.want)
		}
	}
}

// The limit on masters is a fraction of the queue's limit at its last offer, even if its users were all refused then.
func TestTheMasterLimitFollowsOffersToAQueueAtItsUserLimit(t *testing.T) {
	for _, noSkipping := range []bool{false, true} {
		r := newRig(func(*capacity.QueueConfig) {})
		r.Cluster().NoSkipping = noSkipping
		r.submit("a", "ann", 9)
		r.offer() // a holds 5 GB, and may have 16
		r.submit("b", "bob", 10)
		r.offer()                                         // a may have 6 GB, so its masters 2
		r.apps[1].Release(r.apps[1].Containers(nil), nil) // no offer tells it of this
		if second, third := r.submit("a", "cy", 1), r.submit("a", "di", 1); !second.Active() || third.Active() {
			t.Errorf("without skipping %v: the second is active %v and the third %v", noSkipping, second.Active(), third.Active())
		}
	}
}
