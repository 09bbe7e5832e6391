package trial

import (
	"allocbench/internal/input"
	"allocbench/internal/local"
	"allocbench/internal/record"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
)

// checkLazy refuses a trial whose kills should have been lazy and were not. Up to the first kill, the two ways are the same.
func (s Setup) checkLazy(rm *local.ResourceManager, trial *record.Trial) error {
	key := settings.LazyPreemption
	if trial.Contention == nil || trial.Contention.Killed == 0 || rm.Policy.Cluster().AnyKillable() ||
		s.CustomPolicy != nil || !key.Get(s.Settings) || !schedulers.Reads(s.Settings, key.Declaration()) {
		return nil
	}
	return input.Errorf("%s is not modelled on the live target, with multi-node placement or before Hadoop 2.9, and would change these "+
		"figures because containers are preempted; to have them without it, add --set %[1]s=false", key.Name())
}
