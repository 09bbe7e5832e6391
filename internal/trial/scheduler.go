package trial

import (
	"fmt"
	"slices"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/local"
	"allocbench/internal/policy/capacity"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/yarnconf"
	"allocbench/results"
)

// Policy returns a new policy, with no nodes, as the settings describe it.
func (s Setup) Policy() (allocator.Policy, error) { return s.policy(false) }

func (s Setup) policy(realTime bool) (allocator.Policy, error) {
	stock, err := s.stockPolicy(realTime)
	if err != nil || s.CustomPolicy == nil {
		return stock, err
	}
	return s.CustomPolicy(cluster.Options{Calculator: stock.Cluster().Calculator(), Labels: s.labels()}), nil
}

func (s Setup) stockPolicy(realTime bool) (allocator.Policy, error) {
	if yarnconf.IsFair(s.Settings) {
		return s.fairPolicy(realTime)
	}
	config, err := settings.Derive(s.Settings, fmt.Sprint("capacity", s.Extras), func() (*capacity.Config, error) {
		return yarnconf.Capacity(s.Settings, s.Extras)
	})
	if err != nil {
		return nil, err
	}
	return capacity.New(config.Clone(), s.labels()), nil
}

// labels lists the partitions that nodes are in at any time.
func (s Setup) labels() (labels []string) {
	add := func(label string) {
		if label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	for _, node := range s.Input.Nodes {
		add(node.Label)
	}
	for _, event := range s.Input.Events {
		add(event.Spec.Label)
	}
	return labels
}

func (s Setup) async(realTime bool) allocator.Async {
	v := s.Settings
	config := allocator.Async{
		Workers: settings.AsyncThreads.Get(v), Interval: settings.AsyncInterval.Get(v), Backlog: settings.AsyncBacklog.Get(v),
		Batch: settings.AsyncBatch.Get(v), Backoff: settings.AsyncBackoff.Get(v),
	}
	if yarnconf.IsFair(v) {
		if config.Interval = settings.FairContinuousSleep.Get(v); !realTime {
			config.Workers = 1 // Hadoop has one such thread
		}
	}
	return config
}

func (s Setup) factory(realTime bool) allocator.Factory {
	switch {
	case s.Custom != nil:
		return s.Custom
	case s.Allocator == results.Async:
		return s.async(realTime).New
	}
	return allocator.Sync
}

func (s Setup) costs() *allocator.Costs {
	v := s.Settings
	return &allocator.Costs{
		Visit: settings.CostVisit.Get(v), Attempt: settings.CostAttempt.Get(v), Commit: settings.CostCommit.Get(v),
		Heartbeat: settings.CostHeartbeat.Get(v), Allocate: settings.CostAllocate.Get(v),
	}
}

// Simulation returns the model's ResourceManager, for a caller that steps it without a world.
func (s Setup) Simulation() (*local.ResourceManager, error) {
	_, rm, err := s.build(s.costs())
	return rm, err
}

// build returns the completed plan and a ResourceManager for it: a simulated one, if given costs.
func (s Setup) build(costs *allocator.Costs) (sim.Input, *local.ResourceManager, error) {
	policy, err := s.policy(costs == nil)
	if err != nil {
		return sim.Input{}, nil, err
	}
	plan := s.complete(policy)
	return plan, local.New(local.Options{
		Policy: policy, Allocator: s.factory(costs == nil), Seed: plan.Seed, Interval: plan.Heartbeat, Costs: costs, EveryStep: plan.EveryStep,
	}), nil
}

// audited returns a trial only if it ran to its end and the books add up.
func audited(rm *local.ResourceManager, trial results.Trial, err error) (results.Trial, error) {
	if err == nil {
		err = rm.Close(&trial)
	}
	if err != nil {
		return results.Trial{}, err
	}
	return trial, nil
}
