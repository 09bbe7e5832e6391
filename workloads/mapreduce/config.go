package mapreduce

import (
	"time"

	"allocbench/internal/settings"
	"allocbench/workloads"
)

// Config is how a master schedules. Any number of jobs can share one.
type Config struct {
	Heartbeat                               time.Duration
	SlowStart, RampUpLimit, PreemptionLimit float64
	PreemptDelay, UnconditionalPreemptDelay time.Duration // the second may be Never
	MapLimit, ReduceLimit                   int           // on running tasks; 0 is none
	MapLabel, ReduceLabel                   string
}

// NewConfig reads MapReduce's settings.
func NewConfig(v *settings.Values) *Config {
	c := &Config{
		Heartbeat: settings.MapReduceHeartbeat.Get(v), SlowStart: settings.MapReduceSlowStart.Get(v),
		RampUpLimit: settings.MapReduceRampUpLimit.Get(v), PreemptionLimit: settings.MapReducePreemptionLimit.Get(v),
		PreemptDelay:              time.Duration(settings.MapReducePreemptDelay.Get(v)) * time.Second,
		UnconditionalPreemptDelay: time.Duration(settings.MapReduceUnconditionalDelay.Get(v)) * time.Second,
		MapLimit:                  settings.Maps.Limit.Get(v), ReduceLimit: settings.Reduces.Limit.Get(v),
		MapLabel: settings.Maps.Label.Get(v), ReduceLabel: settings.Reduces.Label.Get(v),
	}
	if c.UnconditionalPreemptDelay < 0 {
		c.UnconditionalPreemptDelay = workloads.Never
	}
	return c
}
