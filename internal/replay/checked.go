package replay

import (
	"context"

	"allocbench/internal/runner"
	"allocbench/internal/scenario"
)

// Checked returns the scenario's baseline once it has run, or nil if there is no history.
func Checked(ctx context.Context, s *scenario.Scenario, options runner.Options) (*Baseline, error) {
	if s.History == nil {
		return nil, nil
	}
	b, err := NewBaseline(s)
	if err != nil {
		return nil, err
	}
	return b, b.Run(ctx, options)
}
