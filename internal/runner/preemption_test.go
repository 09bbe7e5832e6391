package runner_test

import (
	"fmt"
	"testing"

	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
)

// Of 100 containers, early holds all and late is guaranteed 50.
const borrowedQueue = `
format: 1
allocators: [sync, async]
trials: 3
nodes: {count: 10, memory: 10g, vcores: 10}
settings:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.scheduler.capacity.root.queues: [early, late]
  yarn.scheduler.capacity.root.early.capacity: 50
  yarn.scheduler.capacity.root.early.user-limit-factor: 2
  yarn.scheduler.capacity.root.late.capacity: 50
  %s
apps:
  - {name: early, queue: early, containers: 100, sleep: forever}
  - {name: late, queue: late, containers: 80, sleep: forever, submit: %dms}
`

// lendAndReclaim returns every trial in which late arrives at a time, under one more setting.
func lendAndReclaim(t *testing.T, setting string, lateMillis int) (trials []record.Trial) {
	t.Helper()
	s, err := scenario.Parse("case.yaml", fmt.Appendf(nil, borrowedQueue, setting, lateMillis))
	if err != nil {
		t.Fatal(err)
	}
	for _, cell := range mustRun(t, s, runner.Options{}).Cells {
		trials = append(trials, cell.Trials...)
	}
	return trials
}

// The policy sees the demand within 3 s, and kills on its first run at least 15 s after that.
func TestTheFirstKillComes15To21SecondsAfterDemand(t *testing.T) {
	for _, lateMillis := range []int{30_100, 31_500, 32_800} {
		trial := lendAndReclaim(t, "", lateMillis)[0]
		var kills []float64
		for _, queue := range trial.Usage.Queues {
			for _, at := range queue.Kills {
				kills = append(kills, float64(at)-float64(lateMillis)/1000)
			}
		}
		if len(kills) == 0 || kills[0] < 15 || kills[0] > 21 {
			t.Errorf("demand at %d ms: kills follow after %v s", lateMillis, kills)
		}
	}
}

func TestWhereCapacityPreemptionStops(t *testing.T) {
	const preemption = "yarn.resourcemanager.monitor.capacity.preemption."
	for _, c := range []struct {
		why, setting, want string
		killed             int64
	}{
		{"within 10% of the guarantee, at two kills a round", "", "54/46", 46},
		{"at the guarantee, with no dead zone", preemption + "max_ignored_over_capacity: 0", "50/50", 50},
		{"at what the user limit lets through", "yarn.scheduler.capacity.root.late.user-limit-factor: 0.2", "90/10", 10},
		{"before any kill, if it only observes", preemption + "observe_only: true", "100/0", 0},
		{"at a shielded queue", "yarn.scheduler.capacity.root.early.disable_preemption: true", "100/0", 0},
	} {
		for _, trial := range lendAndReclaim(t, c.setting, 30_000) {
			var killed int64
			for _, app := range trial.Apps {
				killed += int64(app.Killed)
			}
			if got := holdings(trial); got != c.want || killed != c.killed {
				t.Errorf("%s: ends at %s after %d kills, want %s after %d", c.why, got, killed, c.want, c.killed)
			}
		}
	}
}
