//go:build hadoop

package hadoop

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"
	"testing"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoop/yarn"
	"allocbench/internal/record"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/trial"
	"allocbench/workloads"
	"allocbench/workloads/plain"
)

var (
	dispatcherThread = regexp.MustCompile(`^RM Event disp`)
	schedulerThread  = regexp.MustCompile(`^SchedulerEvent`)
	roomyNode        = cluster.NodeSpec{Size: cluster.Resources{Memory: 512 << 10, VCores: 128}}
)

const startNodes = 250

// cappedQueues is equal leaves, in each of which one user soon reaches a limit and goes on asking. Every
// heartbeat then has the scheduler look at all of them, and grant nothing.
func cappedQueues(b *testing.B, leaves int, more string) *settings.Values {
	text := "cs.maximum-am-resource-percent=1 cs.maximum-applications=1000000 " + more
	var names []string
	for i := range leaves {
		names = append(names, fmt.Sprint("q", i))
		text += fmt.Sprintf(" cs.root.q%d.capacity=%v cs.root.q%[1]d.user-limit-factor=0.04", i, 100/float64(leaves))
	}
	return values(b, "3.4", text+" cs.root.queues="+strings.Join(names, ","))
}

func cappedApp(leaf int) workloads.Spec {
	return workloads.Spec{
		Submission: workloads.Submission{User: "amy", Queue: fmt.Sprint("q", leaf), Requested: 1000},
		Size:       size(8192), Sleep: workloads.Never,
	}
}

// loaded is a real ResourceManager whose nodes heartbeat in turn.
type loaded struct {
	*synthetic
	b    *testing.B
	turn int
}

func openLoaded(b *testing.B, l *Launcher, leaves, nodes int) *loaded {
	session, err := l.Open(b.Context(), Cluster{Settings: cappedQueues(b, leaves, "")})
	must(b, err)
	rm := &loaded{synthetic: &synthetic{Session: session}, b: b}
	rm.Attach(rm)
	rm.growTo(nodes)
	return rm
}

func (rm *loaded) growTo(nodes int) {
	for id := len(rm.nodes); id < nodes; id++ {
		must(rm.b, rm.register(cluster.NodeID(id), roomyNode))
		if id%20 == 0 || id == nodes-1 { // each has every queue's limits worked out again, which is slow
			must(rm.b, rm.awaitHandled(nodeAdded))
		}
	}
}

// addApps starts applications in each leaf of a range.
func (rm *loaded) addApps(from, to, each int) {
	for i := range (to - from) * each {
		id, spec := cluster.AppID(len(rm.apps)), cappedApp(from+i/each)
		must(rm.b, rm.Submit(rm.Now(), id, &spec.Submission))
		must(rm.b, rm.refusal)
		must(rm.b, rm.Allocate(rm.Now(), id, []workloads.Ask{{Size: spec.Size, Count: spec.Requested}}, nil, new(workloads.Reply)))
	}
}

// handled returns how many updates the scheduler has seen once its queue is empty.
func (rm *loaded) handled() (count int64) {
	for last := int64(-1); count != last; {
		time.Sleep(50 * time.Millisecond) // the counter is cached
		now, err := rm.server.Handled(string(nodeUpdate))
		must(rm.b, err)
		last, count = count, now
	}
	return count
}

// phase is what came of sending heartbeats at one rate.
type phase struct {
	sent, seen       int64
	achieved         float64       // heartbeats a second
	backlog          time.Duration // how long the scheduler went on after the last
	dispatch, update time.Duration // CPU time for each
}

func (rm *loaded) beat(rate float64, length time.Duration) (p phase) {
	before, pid := rm.handled(), rm.server.PID()
	dispatcher, scheduler := threadUsage(rm.b, pid, dispatcherThread), threadUsage(rm.b, pid, schedulerThread)
	start := time.Now()
	for ; p.sent < int64(rate*length.Seconds()) && time.Since(start) < 2*length; p.sent++ {
		time.Sleep(time.Duration(float64(p.sent)/rate*float64(time.Second)) - time.Since(start))
		rm.turn = (rm.turn + 1) % len(rm.nodes)
		_, err := rm.nodes[cluster.NodeID(rm.turn)].Heartbeat(yarn.Status{})
		must(rm.b, err)
	}
	p.achieved = float64(p.sent) / time.Since(start).Seconds()
	atEnd := threadUsage(rm.b, pid, schedulerThread)
	p.seen = rm.handled() - before
	drained := threadUsage(rm.b, pid, schedulerThread)
	p.backlog, p.update = drained.cpu-atEnd.cpu, (drained.cpu-scheduler.cpu)/time.Duration(p.seen)
	p.dispatch = (threadUsage(rm.b, pid, dispatcherThread).cpu - dispatcher.cpu) / time.Duration(p.sent)
	return p
}

// warm lets applications reach their limits and Java compile, which goes by counts of calls and not by time.
func (rm *loaded) warm(rate float64, updates int64) {
	for seen := int64(0); seen < updates; {
		seen += rm.beat(rate, 500*time.Millisecond).seen
	}
}

// costs returns the median of three phases.
func (rm *loaded) costs(rate float64) (dispatch, update time.Duration) {
	rm.warm(rate, int64(2*rate))
	var dispatches, updates []time.Duration
	for range 3 {
		p := rm.beat(rate, 700*time.Millisecond)
		dispatches, updates = append(dispatches, p.dispatch), append(updates, p.update)
	}
	slices.Sort(dispatches)
	slices.Sort(updates)
	return dispatches[1], updates[1]
}

// measureThreadCosts returns the benchrun.cost settings that decide saturation, as KEY=VALUE.
func measureThreadCosts(b *testing.B, l *Launcher) (text string) {
	const leaves, moreApps = 200, 2
	rm := openLoaded(b, l, leaves, startNodes)
	// A thread that wakes for each event spends most of its time on waking, so these go as fast as they can.
	dispatch, update := rm.costs(30_000)
	rm.addApps(0, 1, 1)
	_, sorting := rm.costs(5000)
	rm.addApps(1, leaves, 1)
	_, oneEach := rm.costs(2000)
	rm.addApps(0, leaves, moreApps)
	_, several := rm.costs(2000)
	l.Close() // emptying it would take longer than starting another

	app := (several - oneEach) / (leaves * moreApps)
	b.Logf("an update takes %v; %v with %d queues and one application; %v with one in each; %v with %d", update, sorting, leaves, oneEach, several, 1+moreApps)
	for name, cost := range map[string]time.Duration{
		"dispatch": dispatch, "update": update, "queue": (sorting - update) / leaves, "waiting-queue": (oneEach-sorting)/(leaves-1) - app, "app": app,
	} {
		b.ReportMetric(float64(cost), "ns/"+name)
		text += fmt.Sprintf(" benchrun.cost.%s=%v", name, max(0, cost))
	}
	return text
}

// The check has other numbers of queues and applications than the measurement.
const checkLeaves, checkApps = 100, 8

func modelSaturates(b *testing.B, costs string, nodes int, interval time.Duration) bool {
	more := fmt.Sprintf("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=%d%s", interval.Milliseconds(), costs)
	input := sim.Input{Nodes: slices.Repeat([]cluster.NodeSpec{roomyNode}, nodes), Deadline: 10 * time.Minute}
	for i := range checkLeaves * checkApps {
		input.Apps = append(input.Apps, plain.New(cappedApp(i/checkApps), time.Hour)) // the real ones do not poll either
	}
	result, err := trial.Model{}.Run(b.Context(), trial.Setup{Input: input, Settings: cappedQueues(b, checkLeaves, more), Allocator: record.Sync})
	must(b, err)
	return result.Work.Busiest.Saturated()
}

// onset raises the rate of heartbeats from half of the model's, a tenth at a time, and returns the first
// at which the queue grows twice running. Resize, if set, is told each rate beforehand.
func (rm *loaded) onset(model float64, resize func(rate float64)) float64 {
	const length, step = 1500 * time.Millisecond, 1.1
	grew := false
	for rate := model / 2; rate < 2*model; rate *= step {
		if resize != nil {
			resize(rate)
		}
		p := rm.beat(rate, length)
		rm.b.Logf("%d nodes, %.0f a second: sent %.1f%% of that; %d merged, %v of work left", len(rm.nodes), rate, 100*p.achieved/rate, p.sent-p.seen, p.backlog.Round(time.Millisecond))
		if p.achieved < 0.98*rate {
			rm.b.Error("the driver did not keep up, so the machine is too busy")
		}
		grows := p.backlog > length/50 || p.sent-p.seen > p.sent/50
		if grows && grew {
			return rate / step
		}
		grew = grows
	}
	return math.Inf(1)
}

// BenchmarkSaturation measures the costs of the two event threads, gives them to the model, and compares the
// rate of heartbeats at which its queue starts to grow with a real ResourceManager's. It needs an idle
// machine. Run it with -v -benchtime 1x.
func BenchmarkSaturation(b *testing.B) {
	const nodes = startNodes
	l := &Launcher{}
	defer l.Close()
	costs := measureThreadCosts(b, l)
	b.ReportMetric(0, "ns/op")
	b.Log("costs:", costs)
	rm := openLoaded(b, l, checkLeaves, nodes)
	rm.addApps(0, checkLeaves, checkApps)
	rm.warm(3000, 10_000)

	compare := func(axis string, model, real float64) {
		b.Logf("%s: the queue grows from %.0f heartbeats a second in the model, and %.0f in Hadoop (%+.0f%%)", axis, model, real, 100*(model/real-1))
		if math.Abs(model/real-1) > 0.3 {
			b.Errorf("%s: the model is more than 30%% out", axis)
		}
	}
	shortest := time.Millisecond * time.Duration(1+sort.Search(4000, func(ms int) bool {
		return !modelSaturates(b, costs, nodes, time.Duration(1+ms)*time.Millisecond)
	}))
	compare("shorter heartbeats", nodes/shortest.Seconds(), rm.onset(nodes/shortest.Seconds(), nil))

	interval := 2 * shortest
	most := float64(nodes + 5*sort.Search(200, func(n int) bool { return modelSaturates(b, costs, nodes+5*n, interval) }))
	compare("more nodes", most/interval.Seconds(), rm.onset(most/interval.Seconds(), func(rate float64) { rm.growTo(int(rate * interval.Seconds())) }))
}
