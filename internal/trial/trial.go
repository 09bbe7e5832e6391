// Package trial runs one trial on a target. It turns settings into a policy and an allocator, and
// gives the world its clock.
package trial

import (
	"context"
	"slices"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/results"
)

// Setup is everything that one trial needs.
type Setup struct {
	// Input needs no Heartbeat or Settle: they follow from the settings.
	Input    sim.Input
	Settings *settings.Values
	Extras   cluster.Extras
	// Allocator is results.Sync or results.Async. It overrides the setting that chooses between them.
	Allocator string
	// Custom, if set, is used instead.
	Custom allocator.Factory
	// CustomPolicy, if set, replaces the scheduler that the settings choose.
	CustomPolicy allocator.PolicyFactory
}

// Target is something that trials can be run on.
type Target interface {
	Run(context.Context, Setup) (results.Trial, error)
}

// Play runs the simulation around a ResourceManager, and puts its findings into words.
func Play(ctx context.Context, input sim.Input, rm sim.ResourceManager, clock *sim.WallClock) (results.Trial, error) {
	return sim.Run(ctx, input, rm, clock)
}

// quietRounds is how many heartbeat rounds without a change show that none is coming. Releasing a
// container and waiting out a locality delay take two each.
const quietRounds = 5

// Complete returns the plan with what follows from the settings filled in. Every target uses it.
func (s Setup) Complete() (sim.Input, error) {
	policy, err := s.Policy()
	if err != nil {
		return sim.Input{}, err
	}
	return s.complete(policy), nil
}

func (s Setup) complete(policy allocator.Policy) sim.Input {
	plan := s.Input
	plan.Heartbeat = settings.HeartbeatInterval.Get(s.Settings)
	round := plan.Heartbeat
	if s.Allocator == results.Async {
		round = max(round, s.async(false).Interval)
	}
	plan.Settle = max(quietRounds*round, time.Second) + policy.Traits().SettleTime
	// A node that stays silent for long enough is given up for lost.
	plan.Events = slices.Clone(plan.Events)
	for _, event := range s.Input.Events {
		if expiry := settings.NodeExpiry.Get(s.Settings); event.Kind == sim.LoseHeartbeats && event.For >= expiry {
			plan.Events = append(plan.Events, sim.Event{At: event.At + expiry, Kind: sim.LoseNode, Node: event.Node})
		}
	}
	return plan
}

// Check reports what the scheduler would refuse in a setup's settings.
func Check(s Setup) error {
	_, err := s.Policy()
	return err
}
