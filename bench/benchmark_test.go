package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"allocbench/bench"
	"allocbench/bench/benchtest"
)

// scenario returns a built-in, or the default for "", changed by pairs of flag and value.
func scenario(t testing.TB, name string, changes ...string) *bench.Scenario {
	t.Helper()
	s, err := bench.Default(), error(nil)
	if name != "" {
		s, err = bench.Load(name)
	}
	for i := 0; i < len(changes) && err == nil; i += 2 {
		err = s.Set(changes[i], changes[i+1])
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func BenchmarkModel(b *testing.B) { benchtest.Run(b, bench.Default()) }

func BenchmarkModelLargeCluster(b *testing.B) {
	benchtest.Run(b, scenario(b, "", "nodes", "1000", "containers", "10000", "trials", "5"))
}

// BenchmarkLive leaves out the sizes for which sync would wait half a minute for heartbeats.
func BenchmarkLive(b *testing.B) {
	benchtest.Run(b, scenario(b, "", "target", "live", "sleep", "0", "allocator", "sync", "containers", "2,20"))
	benchtest.Run(b, scenario(b, "", "target", "live", "sleep", "0", "allocator", "async"))
}

var workersByBatch = bench.Sweep{{Key: "workers", Values: []string{"1", "2"}}, {Key: "batch", Values: []string{"1", "16", "64"}}}

func BenchmarkThroughput(b *testing.B) {
	s := scenario(b, "throughput")
	s.Sweep = workersByBatch
	benchtest.Run(b, s)
}

// BenchmarkFairThroughput is BenchmarkThroughput's load and queue maximums under the Fair Scheduler.
// Nothing is granted before the first update tick, so that comes sooner.
func BenchmarkFairThroughput(b *testing.B) {
	s := scenario(b, "throughput", "yarn.resourcemanager.scheduler.class", "FairScheduler", "interval", "0",
		"fair.defaultQueueSchedulingPolicy", "drf", "fair.root.maxChildResources", "12%", "yarn.scheduler.fair.update-interval-ms", "50")
	s.Sweep = workersByBatch
	benchtest.Run(b, s)
}

// BenchmarkPreemption is an overloaded hour on 10,000 nodes and 200 queues.
func BenchmarkPreemption(b *testing.B) {
	for _, mode := range []struct{ name, between, within string }{{"off", "false", "false"}, {"between", "true", "false"}, {"within", "true", "true"}} {
		b.Run(mode.name, func(b *testing.B) {
			s := scenario(b, "large-cluster", "allocator", "sync", "yarn.resourcemanager.scheduler.monitor.enable", mode.between,
				"yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled", mode.within)
			s.Trace.Generate.Span, s.Trace.Generate.Load = bench.Duration(time.Hour), 1.3
			benchtest.Run(b, s)
		})
	}
}

// BenchmarkRunWith2000Queues reads the file and runs 30 trials of each allocator.
func BenchmarkRunWith2000Queues(b *testing.B) {
	var file strings.Builder
	property := func(key, value string) {
		fmt.Fprintf(&file, "<property><name>yarn.scheduler.capacity.root.%s</name><value>%s</value></property>\n", key, value)
	}
	queues := make([]string, 2000)
	for i := range queues {
		queues[i] = fmt.Sprint("q", i)
		property(queues[i]+".capacity", "0.05")
		property(queues[i]+".maximum-capacity", "100")
		property(queues[i]+".user-limit-factor", "100")
	}
	property("queues", strings.Join(queues, ","))
	path := filepath.Join(b.TempDir(), "capacity-scheduler.xml")
	if err := os.WriteFile(path, []byte("<configuration>"+file.String()+"</configuration>"), 0o600); err != nil {
		b.Fatal(err)
	}
	for _, busy := range []bench.Share{0, 0.85} {
		b.Run("busy="+busy.String(), func(b *testing.B) {
			s := bench.Default()
			s.Hadoop, s.Conf, s.Busy, s.Containers = "3.3", []string{path}, busy, []int{400}
			s.Nodes, s.Apps = []bench.NodeGroup{{Count: 300, Memory: 128 << 10}}, []bench.App{{Queue: bench.Names{"q7"}}}
			for b.Loop() {
				if run, err := bench.Run(b.Context(), s, bench.Options{}); err != nil || run.Cells[0].Granted != 400 {
					b.Fatal(run, err)
				}
			}
		})
	}
}
