package trial

import (
	"strconv"

	"allocbench/allocator"
	"allocbench/internal/fairconf"
	"allocbench/internal/input"
	"allocbench/internal/policy/fair"
	"allocbench/internal/settings"
	"allocbench/results"
)

// fairPolicy returns the Fair Scheduler, whose asynchronous form is continuous scheduling. In real
// time its sweeps are our own allocator's rather than Hadoop's.
func (s Setup) fairPolicy(realTime bool) (allocator.Policy, error) {
	if labels := s.labels(); len(labels) > 0 {
		return nil, input.Errorf("nodes have the label %q, but the Fair Scheduler does not support node labels", labels[0])
	}
	v := s.Settings.Clone()
	if err := v.Set(settings.FairContinuous.Name(), strconv.FormatBool(s.Allocator == results.Async), input.Place{}); err != nil {
		return nil, err
	}
	config, err := fairconf.Config(v, s.Extras)
	if err != nil {
		return nil, err
	}
	config.SweepAll = realTime
	return fair.New(config, s.Input.Seed), nil
}
