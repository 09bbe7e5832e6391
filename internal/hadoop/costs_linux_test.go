//go:build hadoop

package hadoop

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// usage is what some of the ResourceManager's threads have done so far.
type usage struct {
	cpu    time.Duration
	sleeps int64
}

var sleepCount = regexp.MustCompile(`(?m)^voluntary_ctxt_switches:\s+(\d+)`)

// threadUsage adds up the threads whose names, as the kernel cuts them short, match.
func threadUsage(b *testing.B, pid int, names *regexp.Regexp) (u usage) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
	must(b, err)
	for _, thread := range threads {
		if name, _ := os.ReadFile(thread + "/comm"); !names.Match(name) {
			continue
		}
		times, err := os.ReadFile(thread + "/schedstat")
		must(b, err)
		status, err := os.ReadFile(thread + "/status")
		must(b, err)
		nanoseconds, _ := strconv.ParseInt(strings.Fields(string(times))[0], 10, 64)
		sleeps, _ := strconv.ParseInt(string(sleepCount.FindSubmatch(status)[1]), 10, 64)
		u.cpu, u.sleeps = u.cpu+time.Duration(nanoseconds), u.sleeps+sleeps
	}
	if u.cpu == 0 {
		b.Fatalf("no thread is called %v", names)
	}
	return u
}

var (
	proposer  = regexp.MustCompile(`^AsyncCapacity`)
	committer = regexp.MustCompile(`^Thread-`) // it has no name, and the others without one are idle
	servers   = regexp.MustCompile(`^(IPC Server|Socket Reader|RM Event disp|SchedulerEvent)`)
)

// BenchmarkCosts measures the defaults of the benchrun.cost settings, as CPU time of the threads that
// do the work, on 1,000 nodes with one queue and one application. Each figure is the median of the
// rounds that follow a warm-up. Run it with -benchtime 1x.
func BenchmarkCosts(b *testing.B) {
	const nodes, grants, calls, warmRounds, rounds = 1000, 20_000, 5000, 3, 5
	l := &Launcher{}
	defer l.Close()
	// Nodes are silent while the sweep is measured, and must not be passed over for it.
	c := Cluster{Settings: values(b, "3.4", "cs.schedule-asynchronously.enable=true yarn.scheduler.skip.node.multiplier=1000")}
	samples := map[string][]time.Duration{}
	e, err := startSynthetic(context.Background(), l, c, nodes)
	must(b, err)
	defer func() { must(b, e.Close()) }()
	must(b, e.submit(cluster.Resources{}))
	var rates []float64
	for round := range warmRounds + rounds {
		measure := func(work func(), threads ...*regexp.Regexp) (used []usage) {
			for _, names := range threads {
				used = append(used, threadUsage(b, l.server.PID(), names))
			}
			work()
			for i, names := range threads {
				after := threadUsage(b, l.server.PID(), names)
				used[i] = usage{after.cpu - used[i].cpu, after.sleeps - used[i].sleeps}
			}
			return used
		}
		var reply workloads.Reply
		allocate := func(asks ...workloads.Ask) { must(b, e.Allocate(e.Now(), 0, asks, nil, &reply)) }

		idle := measure(func() { time.Sleep(500 * time.Millisecond) }, proposer)[0]
		beats := measure(func() {
			for range calls / nodes {
				must(b, e.heartbeatAll())
			}
		}, servers)[0]
		polls := measure(func() {
			for range calls {
				allocate()
			}
		}, servers)[0]
		burst := measure(func() {
			allocate(workloads.Ask{Size: smallest, Count: grants})
			must(b, l.server.Await(context.Background(), "grant the containers", func() (bool, error) {
				time.Sleep(50 * time.Millisecond)
				granted, err := l.server.Metric("QueueMetrics,q0=root", "AllocatedContainers")
				return int(granted) == (round+1)*grants, err
			}))
		}, proposer, committer)
		allocate()
		if round >= warmRounds {
			rates = append(rates, grants/(reply.Granted[grants-1].GrantedAt-reply.Granted[0].GrantedAt).Seconds())
		}

		for name, cost := range map[string]time.Duration{
			"visit":     idle.cpu / time.Duration(idle.sleeps*(nodes+1)), // it sleeps once after each sweep
			"heartbeat": beats.cpu / calls, "allocate": polls.cpu / calls,
			"attempt": burst[0].cpu / grants, "commit": burst[1].cpu / grants,
		} {
			if round >= warmRounds {
				samples[name] = append(samples[name], cost)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	slices.Sort(rates)
	b.ReportMetric(rates[len(rates)/2], "grants/s") // by the wall clock
	for name, costs := range samples {
		slices.Sort(costs)
		b.Logf("%s: %v to %v", name, costs[0], costs[len(costs)-1])
		b.ReportMetric(float64(costs[len(costs)/2]), "ns/"+name)
	}
}
