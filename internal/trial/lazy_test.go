package trial_test

import (
	"strings"
	"testing"

	"allocbench/internal/input"
	"allocbench/internal/record"
	"allocbench/internal/settings"
	"allocbench/internal/trial"
)

func lazyScheduler(d dice) []string {
	leaves := pick(d, capacityScheduler, capacityScheduler, labelledScheduler)(d)
	d.set(settings.MonitorEnable.Name(), true)
	d.set(settings.PreemptionWait.Name(), 2000)
	d.set(settings.PreemptionPerRound.Name(), 0.5)
	d.set(settings.LazyPreemption.Name(), true)
	d.set(settings.MultiNodeEnabled.Name(), false)
	return leaves
}

func TestSkippingChangesNoResultOfLazyPreemption(t *testing.T) { checkSkipping(t, lazyScheduler) }

func TestLazyKillsStopATrialOnlyUnderMultiNodePlacement(t *testing.T) {
	var killing, refused int
	for seed := range uint64(100) {
		setup := randomSetup(t, seed, record.Sync, lazyScheduler)
		if contention := run(t, trial.Model{}, setup).Contention; contention != nil && contention.Killed > 0 {
			killing++
		}
		setup = randomSetup(t, seed, record.Sync, func(d dice) []string {
			defer d.set(settings.MultiNodeEnabled.Name(), true)
			return lazyScheduler(d)
		})
		if _, err := (trial.Model{}).Run(t.Context(), setup); input.IsError(err) && strings.Contains(err.Error(), "lazy-preemption-enabled is not modelled") {
			refused++
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if killing == 0 || refused == 0 || refused == 100 {
		t.Errorf("of 100 trials, %d had lazy kills, and %d were refused under multi-node placement", killing, refused)
	}
}
