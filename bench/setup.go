package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/trial"
	"allocbench/results"
)

// trialSeed depends on nothing but the seed and the trial's index, so that every allocator and
// target meets the same heartbeat phases. It fits a JSON number.
func (c *Cell) trialSeed(index int) uint64 {
	var key [32]byte
	copy(key[:], fmt.Sprintf("%x/%x", c.Seed, index))
	return rand.NewChaCha8(key).Uint64() >> 11
}

// Setup builds the trial with this index. Each call makes new applications.
func (c *Cell) Setup(index int) (trial.Setup, error) {
	s := &c.Scenario
	plan := sim.Input{
		Seed: c.trialSeed(index), Nodes: c.Nodes, Events: c.events, Series: index == 0,
		Warmup: time.Duration(s.Warmup), Window: time.Duration(s.Window),
	}
	listed, demand, err := c.startApps(plan.Seed)
	if err != nil {
		return trial.Setup{}, err
	}
	plan.Apps = append(c.startResidents(plan.Seed), listed...)
	if c.trace != nil {
		if plan.Trace, err = c.trace(plan.Seed); err != nil {
			return trial.Setup{}, err
		}
	}
	plan.Deadline = cmp.Or(time.Duration(s.Deadline), c.defaultDeadline(demand))
	values, err := c.admitting(demand.largest)
	return trial.Setup{Input: plan, Settings: values, Extras: c.Extras, Allocator: c.Allocator, Custom: s.Custom[c.Allocator]}, err
}

// Check reports what the scheduler or the target would refuse in the cell, without running it.
func (c *Cell) Check() error {
	setup, err := c.Setup(0)
	if err != nil {
		return err
	}
	if err := trial.Check(setup); err != nil || c.Target != results.Hadoop {
		return err
	}
	_, err = c.startupKey()
	return err
}

// defaultDeadline leaves an hour to spare even if the applications run one after another and are
// granted one container on each round of heartbeats.
func (c *Cell) defaultDeadline(d demand) time.Duration {
	seconds := time.Hour.Seconds() + c.span.Seconds() + d.workSeconds + d.lastSubmission.Seconds() +
		float64(d.containers)*settings.HeartbeatInterval.Get(c.Settings).Seconds() +
		time.Duration(c.Scenario.Warmup+c.Scenario.Window).Seconds()
	if len(c.events) > 0 {
		seconds += c.events[len(c.events)-1].At.Seconds()
	}
	return time.Duration(min(seconds, settings.Forever.Seconds())) * time.Second
}

// admitting returns the settings for a trial. Where Hadoop's default maximum allocation would refuse
// a container, it is raised to the largest node. A real cluster's has been set by [Cell.pinDefaults].
func (c *Cell) admitting(largest cluster.Resources) (*settings.Values, error) {
	var node cluster.Resources
	for _, spec := range c.allNodes() {
		node = node.Max(spec.Size)
	}
	if c.trace != nil || c.Scenario.Snapshot != "" {
		largest = node
	}
	var raised Settings
	if key := settings.MaximumAllocationMB; !key.IsSet(c.Settings) && largest.Memory > key.Get(c.Settings) {
		raised = append(raised, Setting{Key: key.Name(), Value: fmt.Sprint(node.Memory)})
	}
	if key := settings.MaximumAllocationVCores; !key.IsSet(c.Settings) && largest.VCores > int64(key.Get(c.Settings)) {
		raised = append(raised, Setting{Key: key.Name(), Value: fmt.Sprint(node.VCores)})
	}
	if len(raised) == 0 {
		return c.Settings, nil
	}
	values := c.Settings.Clone()
	return values, raised.applyTo(values)
}
