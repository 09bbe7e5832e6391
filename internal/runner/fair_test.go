package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
)

// holdings writes what each application holds at the end, as in 3/17.
func holdings(trial record.Trial) string {
	var held []string
	for _, app := range trial.Apps {
		held = append(held, fmt.Sprint(app.Held))
	}
	return strings.Join(held, "/")
}

// The figures are those of a 3.4.1 ResourceManager: executors held by default and by high.
func TestWeightedPreemptionEndsAsOnAResourceManager(t *testing.T) {
	for _, c := range []struct{ nodes, memory, vcores, threshold, want string }{
		{"10", "70g", "24", "1.0", "3/17"}, {"10", "70g", "24", "0.5", "11/9"},
		{"10", "102g", "32", "1.0", "4/26"}, {"10", "102g", "32", "0.5", "17/13"},
		{"2", "36g", "12", "1.0", "1/1"}, {"2", "36g", "12", "0.5", "2/0"},
		{"3", "36g", "12", "1.0", "1/2"}, {"3", "36g", "12", "0.5", "2/1"},
		{"10", "96g", "32", "1.0", "20/0"},
	} {
		s := withFlags(t, "weighted-preemption", "nodes", c.nodes, "node-memory", c.memory, "node-vcores", c.vcores,
			"fair.root.high.fairSharePreemptionThreshold", c.threshold, "trials", "20")
		s.Variants = nil
		for _, trial := range mustRun(t, s, runner.Options{}).Cells[0].Trials {
			if got := holdings(trial); got != c.want {
				t.Errorf("%+v, seed %d: ends at %s", c, trial.Seed, got)
			}
			// One round: marked at 60 s, killed at 75 s, and served within two heartbeats.
			if high := trial.Apps[1]; high.Held > 0 && len(high.Grants) > 0 {
				first, last := high.Grants[0].At-high.SubmittedAt, high.Grants[len(high.Grants)-1].At-high.SubmittedAt
				if first < 75 || last > 77.5 {
					t.Errorf("%+v: high is served from %v s to %v s", c, first, last)
				}
			}
		}
	}
}

func TestWeightedPreemptionVariantsAreToldApart(t *testing.T) {
	want := map[string]cluster.Cause{
		"as-posted": cluster.NoVictim, "threshold-0.5": cluster.PreemptionThreshold,
		"two-small-nodes": cluster.AtFairShare, "96g-nodes": cluster.UtilizationGate,
	}
	for _, cell := range mustRun(t, withFlags(t, "weighted-preemption"), runner.Options{}).Cells {
		if got := cell.Trials[0].Apps[1].NoPreemption; got == nil || got.Cause != want[cell.Variant] {
			t.Errorf("%s: got %+v, want %s", cell.Variant, got, want[cell.Variant])
		}
	}
}

const halfTheShare = `
format: 1
allocators: [sync, async]
trials: 5
nodes: {count: 10, memory: 10240m, vcores: 10}
settings:
  yarn.resourcemanager.scheduler.class: FairScheduler
  yarn.scheduler.fair.preemption: true
  fair.root.queues: [low, high]
  fair.root.low.weight: 2
  fair.root.high.weight: 8
  fair.root.high.queues: [a, b, c, d, e, f, g, h, i, j]
  %s
apps:
  - {name: low, queue: low, containers: 94, master: {memory: 1g}, sleep: forever}
  - {name: high, queue: high.c, containers: %d, master: {memory: 1g}, sleep: forever, submit: 20s}
`

// Operator case: only active queues share, and preemption stops at half the share. Each
// application also holds a master.
func TestPreemptionStopsAtHalfTheFairShare(t *testing.T) {
	const timeout = "fair.defaultFairSharePreemptionTimeout: 30"
	for _, c := range []struct {
		settings string
		demand   int
		want     string
		killed   int64
	}{
		{timeout, 60, "59/39", 35},
		{timeout, 30, "69/29", 25},
		{timeout + "\n  fair.defaultFairSharePreemptionThreshold: 1.0", 60, "39/59", 55},
		{"", 60, "94/4", 0},
	} {
		s, err := scenario.Parse("case.yaml", fmt.Appendf(nil, halfTheShare, c.settings, c.demand-1))
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range mustRun(t, s, runner.Options{}).Cells {
			for _, trial := range cell.Trials {
				if got := holdings(trial); got != c.want || trial.Contention.Killed != c.killed {
					t.Errorf("%+v, %s: ends at %s after %d kills", c, cell.Allocator, got, trial.Contention.Killed)
				}
			}
			if kills := cell.Trials[0].Usage.Queues[1].Kills; c.killed > 0 && (len(kills) != 1 || kills[0] < 20+45 || kills[0] > 20+45.5) {
				t.Errorf("%+v, %s: kills at %v s", c, cell.Allocator, kills)
			}
		}
	}
}

func TestPriorityLivelock(t *testing.T) {
	want := map[string]string{
		"priority-order":        "livelock at 4/0, starved [low], 2 kills every 29 s",
		"priority-shares":       "settled at 4/0, starved [low], 0 kills",
		"order-with-earmark":    "settled at 2/2, starved [], 2 kills",
		"order-with-early-stop": "settled at 4/0, starved [low], 0 kills",
		"stock":                 "settled at 2/2, starved [], 2 kills",
	}
	for _, cell := range mustRun(t, withFlags(t, "priority-livelock"), runner.Options{}).Cells {
		for _, trial := range cell.Trials {
			c := trial.Contention
			kills := fmt.Sprint(c.Killed, " kills")
			if c.Cycle != nil {
				kills = fmt.Sprintf("%d kills every %v s", c.Cycle.Kills, c.Cycle.Period)
			}
			if got := fmt.Sprintf("%s at %s, starved %v, %s", trial.Outcome, holdings(trial), c.Starved, kills); got != want[cell.Variant] {
				t.Errorf("%s: %s", cell.Variant, got)
			}
		}
	}
}
