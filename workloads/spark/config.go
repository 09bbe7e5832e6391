package spark

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"allocbench/internal/settings"
	"allocbench/workloads"
)

// config is what the settings make of one application.
type config struct {
	Shape
	submission workloads.Submission
	ask        workloads.Ask
	jobs       []JobSpec // in order of submission, which gives Spark's job ids
	pools      pools
	dynamic    *dynamicConfig // nil if off
	notes      []string

	clusterMode                          bool
	firstPause, heartbeat, launchMonitor time.Duration
	gateRatio                            float64
	gateTimeout                          time.Duration

	launcher                              *Launcher
	clientStart, sleep, exit, perExecutor time.Duration
}

func newConfig(spec workloads.Spec, jobs []JobSpec, v *settings.Values) (*config, error) {
	shape, err := Resolve(spec, jobs, v)
	if err != nil {
		return nil, err
	}
	c := &config{
		Shape: shape, submission: spec.Submission, jobs: slices.Clone(jobs), pools: pools{v},
		ask: workloads.Ask{
			Size: shape.Executor, Label: cmp.Or(spec.Label, settings.SparkLabel.Get(v)),
			Prefer: spec.Prefer, Strict: spec.Strict,
		},
		clusterMode:   isClusterMode(v),
		heartbeat:     settings.SparkHeartbeatInterval.Get(v),
		launchMonitor: settings.SparkLaunchMonitorInterval.Get(v),
		gateRatio:     min(settings.SparkGateRatio.Get(v), 1),
		gateTimeout:   settings.SparkGateTimeout.Get(v),
		launcher:      NewLauncher(v),
		clientStart:   settings.SparkClientStart.Get(v),
		sleep:         spec.Sleep,
		exit:          settings.SparkExit.Get(v),
		perExecutor:   settings.SparkPerExecutor.Get(v),
	}
	c.firstPause = min(settings.SparkInitialInterval.Get(v), c.heartbeat)
	if c.dynamic, err = newDynamicConfig(v); err != nil {
		return nil, err
	}
	slices.SortStableFunc(c.jobs, func(a, b JobSpec) int { return cmp.Compare(a.At, b.At) })
	c.notes = append(sizeNotes(spec, v), c.pools.notes(c.jobs)...)

	s := &c.submission
	s.Master, s.Requested, s.Checked = shape.Master, shape.Executors, shape.Executor
	s.Delay += c.clientStart + settings.SparkSubmit.Get(v)
	if !s.Master.IsZero() {
		s.MasterStart += settings.SparkMasterStart.Get(v)
	}
	s.Queue = cmp.Or(s.Queue, settings.SparkQueue.GetOr(v, ""))
	s.Priority = cmp.Or(s.Priority, int32(settings.SparkPriority.Get(v)))
	return c, nil
}

// masterJitter draws how much longer or shorter than usual a master takes to start, for a Spec's
// MasterStart. A master is granted on a heartbeat, so an exact start-up time would have it ask at the
// same phase in every trial, and a guessed constant would bias its wait.
func masterJitter(v *settings.Values, random *rand.Rand) time.Duration {
	if masterSize(v).IsZero() {
		return 0
	}
	spread := min(settings.HeartbeatInterval.Get(v), 2*settings.SparkMasterStart.Get(v))
	return time.Duration((random.Float64() - 0.5) * float64(spread))
}

func newDynamicConfig(v *settings.Values) (*dynamicConfig, error) {
	if !settings.SparkDynamic.Get(v) {
		return nil, nil
	}
	d := &dynamicConfig{
		min: settings.SparkDynamicMin.Get(v), max: settings.SparkDynamicMax.Get(v), ratio: settings.SparkDynamicRatio.Get(v),
		backlog: settings.SparkBacklogTimeout.Get(v), idle: settings.SparkIdleTimeout.Get(v),
	}
	d.sustained = settings.SparkSustainedTimeout.GetOr(v, d.backlog)
	const wholeSeconds = "%s must be at least 1s: Spark truncates it to whole seconds and refuses 0"
	switch {
	case d.max == 0:
		return nil, settings.SparkDynamicMax.Place(v).Errorf("%s must be at least 1", settings.SparkDynamicMax.Name())
	case d.ratio == 0:
		return nil, settings.SparkDynamicRatio.Place(v).Errorf("%s must be above 0", settings.SparkDynamicRatio.Name())
	case d.backlog == 0:
		return nil, settings.SparkBacklogTimeout.Place(v).Errorf(wholeSeconds, settings.SparkBacklogTimeout.Name())
	case d.sustained == 0:
		return nil, settings.SparkSustainedTimeout.Place(v).Errorf(wholeSeconds, settings.SparkSustainedTimeout.Name())
	}
	return d, nil
}

func sizeNotes(spec workloads.Spec, v *settings.Values) []string {
	var notes []string
	if entry, set := v.Entry(settings.SparkExecutor.Memory.Name()); set && spec.Size.Memory == 0 {
		if _, err := strconv.Atoi(entry.Value); err == nil {
			notes = append(notes, "spark.executor.memory has no unit: YARN is asked for MB, but the SparkContext reads bytes; write "+entry.Value+"m")
		}
	}
	if settings.SparkExecutorGPUs.Get(v) > 0 && spec.Size.Extra1 == 0 && spec.Size.Extra2 == 0 {
		notes = append(notes, "spark.executor.resource.gpu.amount is not modelled: these executors ask for no GPU; give it among the container's resources")
	}
	return notes
}
