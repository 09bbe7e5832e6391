package trial_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/internal/record"
	"allocbench/internal/trial"
	"allocbench/workloads"
)

const heartbeatKey = "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms"

func near(got, want float64) bool { return math.Abs(got-want) <= 0.1*want }

func TestTenThousandNodesCannotHeartbeatTenTimesASecond(t *testing.T) {
	for interval, saturated := range map[int]bool{100: true, 1000: false} {
		app := sleeper(workloads.Submission{Name: "app", User: "amy", Requested: 20_000}, 0)
		result := run(t, trial.Model{}, clusterOf(t, 10_000, fmt.Sprint(heartbeatKey, "=", interval), app))
		full, thread := *result.Apps[0].FullAllocation, result.Work.Busiest
		// A real ResourceManager's best second had 59,000 grants.
		if thread.Saturated() != saturated || saturated && (full < 0.35 || full > 1) || !saturated && !near(float64(full), 2) {
			t.Errorf("every %d ms: full after %v s, with %+v", interval, full, thread)
		}
	}
}

// Twenty applications at their user's limit make each heartbeat cost 20 ms, so 100 nodes take 2 s to get round.
func TestASaturatedSchedulerSeesEachNodeOnceARound(t *testing.T) {
	const settings = twoQueues + " cs.maximum-am-resource-percent=1 benchrun.cost.app=1ms"
	for allocator, slowed := range map[string]bool{record.Sync: true, record.Async: false} {
		setup := clusterOf(t, 100, settings)
		for range 20 {
			setup.Input.Apps = append(setup.Input.Apps, sleeper(workloads.Submission{User: "amy", Queue: "etl", Requested: 200, Background: true}, workloads.Never))
		}
		setup.Input.Apps = append(setup.Input.Apps, sleeper(workloads.Submission{User: "amy", Queue: "other", Requested: 1}, 10*time.Minute))
		setup.Allocator = allocator
		result := run(t, trial.Model{}, setup)
		thread, rounds := result.Work.Busiest, float64(result.Work.Heartbeats)/100
		if slowed && !(thread.Name == record.SchedulerThread && near(thread.Busy, 2) && near(float64(thread.Wait), 2) && near(rounds, 300) && near(thread.RoundsLost, 300)) ||
			!slowed && (thread.Saturated() || !near(rounds, 600)) {
			t.Errorf("%s: %v rounds, with %+v", allocator, rounds, thread)
		}
	}
}

func TestOnlyTheChildrenOfParentsWithAsksAreSorted(t *testing.T) {
	const tree = twoQueues + " benchrun.cost.queue=1ms cs.root.other.queues=a,b,c cs.root.other.a.capacity=10 cs.root.other.b.capacity=10 cs.root.other.c.capacity=80"
	for queue, sorted := range map[string]float64{"etl": 2, "a": 2 + 3} {
		capped := sleeper(workloads.Submission{User: "amy", Queue: queue, Requested: 500, Background: true}, workloads.Never)
		result := run(t, trial.Model{}, clusterOf(t, 100, tree, capped, sleeper(workloads.Submission{User: "amy", Queue: "c"}, 10*time.Minute)))
		if thread := result.Work.Busiest; !near(thread.Busy, sorted*100*0.001) {
			t.Errorf("%s: %+v", queue, thread)
		}
	}
}

func TestTheDispatchersQueueGrowsWithoutBound(t *testing.T) {
	late := sleeper(workloads.Submission{User: "amy", Requested: 1, Master: gigabyte, At: 100 * time.Second}, 0)
	result := run(t, trial.Model{}, clusterOf(t, 100, "benchrun.cost.dispatch=15ms", late))
	// Half of each second's work is left over, so an event at 100 s waits for 50.
	if thread := result.Work.Busiest; thread.Name != record.DispatcherThread || !thread.Saturated() || !near(float64(*result.Apps[0].AskedAt), 150) {
		t.Errorf("it asked at %v s, with %+v", *result.Apps[0].AskedAt, thread)
	}
}

func TestSkippingChangesNoResultWhenSaturated(t *testing.T) {
	saturated := 0
	for seed := range uint64(120) {
		allocator, policy := []string{record.Sync, record.Sync, record.Async}[seed%3], []scheduler{capacityScheduler, fairScheduler}[seed/3%2]
		var results []record.Trial
		for _, everyStep := range []bool{true, false} {
			setup := randomSetup(t, seed, allocator, policy)
			d := dice{rand.New(rand.NewPCG(seed, 2)), t, setup.Settings}
			d.set("benchrun.cost.dispatch", pick(d, "10us", "10us", "40ms"))
			d.set("benchrun.cost.update", pick(d, "10us", "130ms", "333ms"))
			d.set("benchrun.cost.app", pick(d, "1us", "170ms"))
			d.set("benchrun.cost.commit", pick(d, "10us", "70ms"))
			setup.Input.NoSkipping = everyStep
			results = append(results, run(t, trial.Model{}, setup))
		}
		if diff := cmp.Diff(results[0], results[1]); diff != "" {
			t.Fatalf("seed %d, %s (-every step +skipping):\n%s", seed, allocator, diff)
		}
		if results[0].Work.Busiest.Saturated() {
			saturated++
		}
	}
	if saturated < 30 {
		t.Errorf("only %d trials were saturated", saturated)
	}
}
