package trial

import (
	"context"

	"allocbench/internal/sim"
	"allocbench/results"
)

// Model predicts what Hadoop would do. A trial is one goroutine in virtual time, so its result
// depends on nothing but its setup.
type Model struct{}

// Run implements [Target].
func (Model) Run(ctx context.Context, s Setup) (results.Trial, error) {
	plan, rm, err := s.build(s.costs())
	if err != nil {
		return results.Trial{}, err
	}
	trial, err := sim.Run(ctx, plan, rm, nil)
	return audited(rm, trial, err)
}
