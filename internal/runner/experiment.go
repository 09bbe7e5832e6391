// Package runner expands a scenario into cells, and runs their trials on their targets.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"allocbench/internal/plan"
	"allocbench/internal/record"
	"allocbench/internal/scenario"
	"allocbench/results"
)

// MaxRecords limits cells x trials x applications.
const MaxRecords = 500_000

// Experiment is a scenario that has been checked and expanded.
type Experiment struct {
	Scenario *scenario.Scenario
	// Cells are in order of variant, sweep point, target, allocator and container count.
	Cells []*Cell

	// Notes are shown beside the result, after those of the cells.
	Notes []string

	records int
	// unsettled is a setting that nobody gave and that some cell's figures depend on.
	unsettled *scenario.Axis
}

// Run runs every cell. If it is interrupted or a target fails, it returns the error together with
// the trials that finished, in a run marked as partial.
func (e *Experiment) Run(ctx context.Context, options Options) (*results.Run, error) {
	run := e.Describe()
	var err error
	run.Cells, err = RunCells(ctx, e.Cells, options)
	run.Partial = err != nil
	run.Notes = scenario.Distinct(append(run.Notes, e.fillNotes(run.Cells)...))
	return run, err
}

// Prepare reads the files that a scenario names, and finds all that is wrong with it before any trial runs.
func Prepare(s *scenario.Scenario) (*Experiment, error) {
	points, err := s.Points()
	if err != nil {
		return nil, err
	}
	e := &Experiment{Scenario: s}
	for i := range points {
		if err := e.expand(&points[i]); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// BothEnds returns the experiment with a sweep over what its figures depend on and nobody gave. If there
// is no such thing, no room for another axis or a published figure to stand beside, it returns e.
func (e *Experiment) BothEnds() (*Experiment, error) {
	published := slices.ContainsFunc(e.Cells, func(c *Cell) bool { return len(c.Published) > 0 })
	if e.unsettled == nil || published || len(e.Scenario.Sweep) > 1 || 2*len(e.Cells) > scenario.MaxCells || 2*e.records > MaxRecords {
		return e, nil
	}
	swept := *e.Scenario
	swept.Sweep = append(slices.Clip(swept.Sweep), *e.unsettled)
	both, err := Prepare(&swept)
	if err == nil {
		both.Notes = append(both.Notes, fmt.Sprintf("The result depends on %s, which is not given, so both ends are shown; --set chooses one.", e.unsettled.Key))
	}
	return both, err
}

// expand adds the cells of one variant at one sweep point.
func (e *Experiment) expand(point *scenario.Point) error {
	s := &point.Scenario
	targets, allocators, err := choices(s)
	if err != nil {
		return err
	}
	compiled, err := plan.Compile(s)
	if err != nil {
		return err
	}
	counts, err := compiled.Listed.Counts(s, compiled.Settings)
	if err != nil {
		return err
	}
	if len(e.Cells)+len(targets)*len(allocators)*len(counts) > scenario.MaxCells {
		return scenario.TooManyCells()
	}
	common := &Cell{Scenario: s, Seed: s.Seed, Variant: point.Variant.Name}
	for _, setting := range point.Swept {
		common.Sweep = append(common.Sweep, record.Setting{Key: setting.Key, Value: setting.Value})
	}
	for _, target := range targets {
		for _, allocator := range allocators {
			for _, count := range counts {
				apps := compiled.Listed
				apps.Containers = count
				cell := common.On(compiled.WithListed(apps))
				if axis := apps.Unsettled(&compiled.Cluster); axis != nil {
					e.unsettled = axis
					cell.Notes = append(slices.Clip(cell.Notes), fmt.Sprintf("The result depends on %[1]s, which is not given and is taken to be %[2]s; "+
						"try --set %[1]s=%[3]s too.", axis.Key, axis.Values[0], axis.Values[1]))
				}
				cell.Target, cell.Allocator = record.Target(target), allocator
				cell.Trials = cmp.Or(s.Trials, cell.DefaultTrials())
				cell.UntilDecided = s.Trials == 0 && cell.Traced() && cell.Target == record.Model && !cell.Steady()
				if len(point.Swept) == 0 {
					if cell.Published, err = publishedFor(cell, &point.Variant); err != nil {
						return err
					}
				}
				if err := cmp.Or(e.add(cell), cell.Check()); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (e *Experiment) add(cell *Cell) error {
	e.Cells = append(e.Cells, cell)
	if e.records += cell.Trials * max(1, cell.Listed.Len()); e.records > MaxRecords {
		return e.Scenario.PlaceOf("trials").Errorf("cells x trials x applications come to more than the limit of %d; run fewer trials", MaxRecords)
	}
	return nil
}

// choices returns the scenario's targets and allocators.
func choices(s *scenario.Scenario) (targets, allocators []string, err error) {
	if targets, err = scenario.ChooseEach("target", s.Targets, string(record.Model), string(record.Live), string(record.Hadoop)); err != nil {
		return nil, nil, s.PlaceOf("targets").Errorf("%w", err)
	}
	known := append([]string{record.Sync, record.Async}, slices.Sorted(maps.Keys(s.Custom))...)
	if allocators, err = scenario.ChooseEach("allocator", s.Allocators, known...); err != nil {
		return nil, nil, s.PlaceOf("allocators").Errorf("%w", err)
	}
	if s.Policy != nil && slices.Contains(targets, string(record.Hadoop)) {
		return nil, nil, s.PlaceOf("targets").Errorf("Hadoop cannot run a policy written in Go; use the model or live target")
	}
	if len(targets) == 0 {
		targets = []string{string(record.Model)}
	}
	if len(allocators) == 0 {
		allocators = known
	}
	return targets, allocators, nil
}

func publishedFor(cell *Cell, v *scenario.Variant) ([]record.Published, error) {
	var figures []record.Published
	for _, p := range v.Published {
		allocator, err := scenario.Choose("allocator", p.Allocator, record.Sync, record.Async)
		if err != nil {
			return nil, p.PlaceOf("allocator").Errorf("%w", err)
		}
		if p.Runtime == 0 || p.Runtime == scenario.Forever {
			return nil, p.PlaceOf("runtime").Errorf("a published figure needs its runtime")
		}
		if allocator == cell.Allocator && p.Containers == cell.Containers {
			seconds := func(d scenario.Duration) record.Seconds { return record.Seconds(time.Duration(d).Seconds()) }
			figures = append(figures, record.Published{Run: p.Run, Runtime: seconds(p.Runtime), Stdev: seconds(p.Stdev)})
		}
	}
	return figures, nil
}
