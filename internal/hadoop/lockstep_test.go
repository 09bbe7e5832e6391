//go:build hadoop

package hadoop

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/workloads"
)

const (
	heartbeatDriven = "cs.schedule-asynchronously.enable=false yarn.node-labels.enabled=true cs.maximum-am-resource-percent=1 "
	twoQueues       = "cs.root.queues=a,b cs.root.a.capacity=70 cs.root.b.capacity=30 cs.root.a.user-limit-factor=10 cs.root.b.user-limit-factor=10 "
	fairScheduler   = "yarn.resourcemanager.scheduler.class=" + settings.FairSchedulerClass + " fs.update-interval-ms=2 "
)

var releases = map[string]string{"3.4": "3.4.1", "3.5": "3.5.0"}

// eachRelease runs cases one after another in one process of each release.
func eachRelease(t *testing.T, cases map[string]func(*testing.T, opener), base Cluster, common string) {
	for release, exact := range releases {
		t.Run(release, func(t *testing.T) {
			l := &Launcher{LockStep: true}
			defer l.Close()
			processes := map[*server]bool{}
			for name, run := range cases { // in a new order every time
				t.Run(name, func(t *testing.T) {
					run(t, func(text string, nodes []cluster.NodeSpec) *player {
						c := base
						c.Settings, c.Nodes = values(t, release, common+text), nodes
						s := open(t, l, c)
						expect(t, "version", s.Version(), exact)
						processes[s.server] = true
						return s
					})
				})
			}
			expect(t, "processes", len(processes), 1)
		})
	}
}

// opener starts a session with settings, as words for [values], and nodes.
type opener = func(string, []cluster.NodeSpec) *player

func TestCapacityInLockStep(t *testing.T) {
	eachRelease(t, map[string]func(*testing.T, opener){
		"two queues":       twoQueuesShare,
		"two queues again": twoQueuesShare,
		"managed masters":  managedMasters,
		"release and loss": releaseAndLoss,
		"locality":         locality,
		"labels":           labels,
		"refusals":         refusals,
		"priority":         priorityAndGroups,
	}, Cluster{Groups: map[string][]string{"bob": {"etl"}}}, heartbeatDriven)
}

func twoQueuesShare(t *testing.T, open opener) {
	s := open(twoQueues, equalNodes(3, 8192))
	s.submit(workloads.Submission{Queue: "a"}, workloads.Ask{Size: size(1024), Count: 30})
	b := s.submit(workloads.Submission{Queue: "b"}, workloads.Ask{Size: size(2048), Count: 30})
	expect(t, "news", s.news(), "A in root.a, B in root.b")
	expect(t, "grants", s.rounds(7), "ABA AAA BAA AAA BAA AAA --A")
	holders, err := s.ReservedNodes()
	must(t, err)
	expect(t, "reserved nodes", fmt.Sprint(holders), "map[1:1]")
	total, err := s.Reserved(b)
	must(t, err)
	expect(t, "reserved by B", total, size(2048))

	reply, err := s.Get("/ws/v1/cluster/metrics")
	must(t, err)
	expect(t, "containers by REST", gjson.GetBytes(reply, "clusterMetrics.containersAllocated").Int(), 19)

	must(t, s.Kill(0, b))
	holders, err = s.ReservedNodes()
	must(t, err)
	expect(t, "reserved nodes after the kill", len(holders), 0)
	expect(t, "grants as B's containers stop", s.rounds(2), "-AA AA-")
}

func managedMasters(t *testing.T, open opener) {
	s := open("cs.maximum-am-resource-percent=0.1", equalNodes(2, 8192))
	a := s.submit(workloads.Submission{Master: size(1500)})
	s.submit(workloads.Submission{Master: size(1024)})
	s.submit(workloads.Submission{Master: size(2048)})
	s.rounds(2)
	expect(t, "with room for one master", s.news(), "A in root.default, B in root.default, C in root.default, A master on 0")
	expect(t, "its size", s.granted[0].Size, size(2048))

	must(t, s.Finish(0, a))
	s.rounds(1)
	expect(t, "while the container lingers", s.news(), "")
	s.exit(0, s.granted[0].ID, workloads.Completed)
	s.rounds(1)
	expect(t, "once it has ended", s.news(), "B master on 1")

	s.exit(1, s.granted[1].ID, workloads.Lost)
	s.rounds(2)
	expect(t, "when a master is killed", s.news(), "B master-lost, C master on 0")
	must(t, s.RemoveNode(0, 0))
	expect(t, "when its node is lost", s.news(), "C master-lost")
	expect(t, "no second attempt", s.rounds(1)+s.news(), "-")
}

func releaseAndLoss(t *testing.T, open opener) {
	s := open("", equalNodes(2, 2048))
	a := s.submit(workloads.Submission{}, workloads.Ask{Priority: 3, RequestID: 7, Size: size(2048), Count: 5})
	expect(t, "grants", s.rounds(2), "AA --")
	first := s.granted[0]
	expect(t, "key", fmt.Sprint(first.Priority, first.RequestID), "3 7")

	must(t, s.Allocate(0, a, nil, []cluster.ContainerID{first.ID}, &workloads.Reply{}))
	expect(t, "a released container keeps its room until the node has stopped it", s.rounds(2), "-- A-")
	expect(t, "stopped", fmt.Sprint(s.stopped), fmt.Sprint([]cluster.ContainerID{first.ID}))

	s.exit(1, s.granted[1].ID, workloads.Completed)
	expect(t, "a completed one is replaced at once", s.rounds(1), "-A")
	must(t, s.RemoveNode(0, 0))
	s.rounds(1)
	expect(t, "endings", fmt.Sprint(s.ended),
		fmt.Sprint([]workloads.Ending{{ID: s.granted[1].ID, Cause: workloads.Completed}, {ID: s.granted[2].ID, Cause: workloads.Lost}}))
}

func locality(t *testing.T, open opener) {
	nodes := equalNodes(4, 8192)
	nodes[0].Rack, nodes[1].Rack, nodes[2].Rack, nodes[3].Rack = "east", "west", "east", "west"
	s := open("cs.node-locality-delay=0", nodes)
	a := s.submit(workloads.Submission{}, workloads.Ask{Size: size(1024), Count: 2, Prefer: []cluster.NodeID{2}, Strict: true})
	expect(t, "strict", s.rounds(1), "--AA-")
	// Two on one heartbeat are not off-switch.
	must(t, s.Allocate(0, a, []workloads.Ask{{RequestID: 1, Size: size(1024), Count: 2, Prefer: []cluster.NodeID{3}}}, nil, &workloads.Reply{}))
	expect(t, "on the rack of the preferred node", s.beat(1), "AA")
	s.submit(workloads.Submission{Master: size(1024)})
	s.beat(3)
	expect(t, "a master in a rack", s.news(), "A in root.default, B in root.default, B master on 3")
}

func labels(t *testing.T, open opener) {
	nodes := equalNodes(2, 8192)
	nodes[1].Label = "fast"
	s := open(twoQueues+"cs.root.a.accessible-node-labels=fast cs.root.b.accessible-node-labels=slow "+
		"cs.root.accessible-node-labels.fast.capacity=100 cs.root.a.accessible-node-labels.fast.capacity=100", nodes)
	s.submit(workloads.Submission{Queue: "a", Label: "fast"}, workloads.Ask{Size: size(1024), Count: 1})
	s.submit(workloads.Submission{Queue: "a"}, workloads.Ask{Size: size(1024), Count: 1, Label: "fast"})
	c := s.submit(workloads.Submission{Queue: "b"}, workloads.Ask{Size: size(1024), Count: 3})
	expect(t, "grants", s.rounds(3), "CA CB C-")
	expect(t, "a label that the queue lacks", cause(s.Allocate(0, c, []workloads.Ask{{Size: size(1024), Count: 1, Label: "fast"}}, nil, nil)), cluster.LabelRefused)
}

func cause(err error) cluster.Cause {
	if why, refused := errors.AsType[*sim.Refusal](err); refused {
		return why.Cause
	}
	return cluster.Cause(fmt.Sprint(err))
}

func refusals(t *testing.T, open opener) {
	s := open(twoQueues+"cs.root.a.maximum-applications=1 yarn.scheduler.maximum-allocation-mb=4096", equalNodes(1, 8192))
	a := s.submit(workloads.Submission{Queue: "a"})
	s.submit(workloads.Submission{Queue: "a"})
	s.submit(workloads.Submission{Queue: "nowhere"})
	s.submit(workloads.Submission{Queue: "b", Master: size(5000)})
	s.submit(workloads.Submission{Queue: "b", Master: size(1024), Label: "absent"})
	expect(t, "news", s.news(), "A in root.a, B app-limit, C queue-refused, D max-allocation, E label-refused")
	expect(t, "too large an ask", cause(s.Allocate(0, a, []workloads.Ask{{Size: size(5000), Count: 1}}, nil, nil)), cluster.MaxAllocation)
	err := s.Submit(0, 9, &workloads.Submission{User: "alice", Holding: []workloads.Held{{Count: 1}}})
	expect(t, "holding is bad input", input.IsError(err), true)
}

func priorityAndGroups(t *testing.T, open opener) {
	s := open(twoQueues+"cs.queue-mappings=g:etl:b yarn.cluster.max-application-priority=5", equalNodes(2, 8192))
	s.submit(workloads.Submission{User: "bob", Groups: []string{"etl"}}, workloads.Ask{Size: size(1024), Count: 2})
	s.submit(workloads.Submission{User: "bob", Priority: 4}, workloads.Ask{Size: size(1024), Count: 2})
	expect(t, "news", s.news(), "A in root.b, B in root.b")
	expect(t, "grants", s.rounds(2), "BB AA")
}

func TestFairInLockStep(t *testing.T) {
	weights := func(a, b int, want string) func(*testing.T, opener) {
		return func(t *testing.T, open opener) {
			s := open(fmt.Sprintf("fair.root.queues=a,b fair.root.a.weight=%d fair.root.b.weight=%d", a, b), equalNodes(2, 4096))
			s.submit(workloads.Submission{Queue: "a"}, workloads.Ask{Size: size(1024), Count: 8})
			s.submit(workloads.Submission{Queue: "b"}, workloads.Ask{Size: size(1024), Count: 8})
			expect(t, "grants", s.rounds(5), want)
		}
	}
	eachRelease(t, map[string]func(*testing.T, opener){
		"3 to 1": weights(3, 1, "AB AA AB AA --"),
		"1 to 3": weights(1, 3, "AB BB AB BB --"),
		"reservation and GPUs": func(t *testing.T, open opener) {
			nodes := equalNodes(1, 4096)
			nodes[0].Size.Extra1 = 2
			s := open("fair.root.queues=c fair.root.c.queues=x,y fair.root.c.x.maxAMShare=-1", nodes)
			a := s.submit(workloads.Submission{Queue: "c.x", Master: size(1024)})
			s.rounds(1)
			expect(t, "news", s.news(), "A in root.c.x, A master on 0")
			withGPU := cluster.Resources{Memory: 2048, VCores: 1, Extra1: 1}
			must(t, s.Allocate(0, a, []workloads.Ask{{Size: withGPU, Count: 2}}, nil, &workloads.Reply{}))
			expect(t, "grants", s.rounds(2), "A -")
			expect(t, "size", s.granted[1].Size, withGPU)
			holders, err := s.ReservedNodes()
			must(t, err)
			expect(t, "reserved nodes", fmt.Sprint(holders), "map[0:0]")
			s.exit(0, s.granted[1].ID, workloads.Completed)
			expect(t, "fulfilled", s.rounds(1), "A")
			holders, err = s.ReservedNodes()
			must(t, err)
			expect(t, "reserved nodes at the end", len(holders), 0)
		},
	}, Cluster{Extras: cluster.Extras{"yarn.io/gpu"}}, fairScheduler)
}

func TestPreemptionEndsContainers(t *testing.T) {
	l := &Launcher{LockStep: true}
	t.Cleanup(l.Close)
	const monitor = " yarn.resourcemanager.monitor.capacity.preemption."
	s := open(t, l, Cluster{Nodes: equalNodes(1, 8192), Settings: values(t, "3.4", heartbeatDriven+twoQueues+
		"yarn.resourcemanager.scheduler.monitor.enable=true"+monitor+"monitoring_interval=20"+monitor+"max_wait_before_kill=20"+
		monitor+"total_preemption_per_round=0.5")})
	s.submit(workloads.Submission{Queue: "b"}, workloads.Ask{Size: size(1024), Count: 8})
	s.rounds(8)
	s.submit(workloads.Submission{Queue: "a"}, workloads.Ask{Size: size(1024), Count: 1})
	for start := time.Now(); !strings.Contains(s.rounds(1), "B"); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("nothing was preempted")
		}
	}
	expect(t, "ending", s.ended[0], workloads.Ending{ID: s.stopped[0], Cause: workloads.Preempted})
}

func TestResourceManagerListsNodesInOrder(t *testing.T) {
	l := &Launcher{LockStep: true}
	t.Cleanup(l.Close)
	s := open(t, l, Cluster{Nodes: equalNodes(40, 8192), Settings: values(t, "3.4", heartbeatDriven)})
	reply, err := s.Get("/ws/v1/cluster/nodes?states=RUNNING") // it iterates a hash map
	must(t, err)
	hosts := gjson.GetBytes(reply, "nodes.node.#.nodeHostName").Array()
	expect(t, "nodes", len(hosts), 40)
	for id, host := range hosts {
		expect(t, "host", host.String(), s.nodes[cluster.NodeID(id)].ID.Host)
	}
}

// BenchmarkLockStepCase times a case of 30 heartbeats, with the change of queues before it.
func BenchmarkLockStepCase(b *testing.B) {
	l := &Launcher{LockStep: true}
	defer l.Close()
	c := Cluster{Nodes: equalNodes(3, 8192), Settings: values(b, "3.4", heartbeatDriven+twoQueues)}
	b.Run("start", func(b *testing.B) { open(b, l, c); b.SkipNow() })
	b.Run("case", func(b *testing.B) {
		for b.Loop() {
			var cleanup cleaner
			cleanup.TB = b
			s := open(&cleanup, l, c)
			s.submit(workloads.Submission{Queue: "a"}, workloads.Ask{Size: size(1024), Count: 30})
			s.submit(workloads.Submission{Queue: "b"}, workloads.Ask{Size: size(2048), Count: 30})
			s.rounds(10)
			cleanup.run()
		}
	})
}

// cleaner lets a benchmark clean up after each iteration.
type cleaner struct {
	testing.TB
	run func()
}

func (c *cleaner) Cleanup(f func()) { c.run = f }
