package bench

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/results"
)

// Limits on a whole run.
const (
	MaxCells   = 5_000
	MaxRecords = 500_000 // cells x trials x applications
)

// Experiment is a scenario that has been checked and expanded.
type Experiment struct {
	Scenario *Scenario
	// Cells are in order of variant, sweep point, target, allocator and container count.
	Cells []*Cell

	file    []byte
	records int
}

// Run runs a scenario. If it is interrupted or a target fails, it returns the error together with
// the trials that finished, in a run marked as partial.
func Run(ctx context.Context, s *Scenario, options Options) (*results.Run, error) {
	experiment, err := s.Prepare()
	if err != nil {
		return nil, err
	}
	return experiment.Run(ctx, options)
}

// Run runs every cell, as [Run] does.
func (e *Experiment) Run(ctx context.Context, options Options) (*results.Run, error) {
	run := e.Describe()
	var err error
	run.Cells, err = RunCells(ctx, e.Cells, options)
	run.Partial = err != nil
	run.Notes = distinct(append(run.Notes, e.fillNotes(run.Cells)...))
	return run, err
}

// Prepare reads the files that the scenario names, and finds all that is wrong with it before any
// trial runs.
func (s *Scenario) Prepare() (*Experiment, error) {
	e := &Experiment{Scenario: s}
	var err error
	if e.file, err = s.YAML(); err != nil {
		return nil, err
	}
	// A scenario that was built in Go gets the checks that a file does.
	if _, err := Parse("scenario", e.file); err != nil {
		return nil, err
	}
	points, err := s.Sweep.points()
	if err != nil {
		return nil, err
	}
	if err := s.checkVariants(len(points)); err != nil {
		return nil, err
	}
	variants := s.Variants
	if len(variants) == 0 {
		variants = []Variant{{}}
	}
	for _, variant := range variants {
		for _, point := range points {
			if err := e.expand(variant, point); err != nil {
				return nil, err
			}
		}
	}
	return e, nil
}

func (s *Scenario) checkVariants(points int) error {
	if len(s.Variants)*points > MaxCells {
		return tooManyCells()
	}
	var names []string
	for _, variant := range s.Variants {
		if variant.Name == "" || slices.Contains(names, variant.Name) {
			return variant.at("name").Errorf("each variant needs a name of its own")
		}
		names = append(names, variant.Name)
	}
	for _, fitted := range s.Fitted {
		if len(fitted.Variants) == 0 || len(fitted.Settings) == 0 {
			return fitted.at().Errorf("an entry under fitted needs its variants and its settings")
		}
		for _, name := range fitted.Variants {
			if !slices.Contains(names, name) {
				return fitted.at("variants").Errorf("no variant is named %.80q; %s", name, settings.Hint(name, names))
			}
		}
		for _, key := range fitted.Settings {
			if _, _, ok := settings.Lookup(key); !ok {
				return fitted.at("settings").Errorf("unknown setting %.200q; docs/settings.md lists the known ones", key)
			}
		}
	}
	return nil
}

func tooManyCells() error {
	return input.Errorf("the run has more than the limit of %d cells; sweep fewer values, or use fewer variants or container counts", MaxCells)
}

// expand adds the cells of one variant at one sweep point.
func (e *Experiment) expand(variant Variant, point Settings) error {
	s := *e.Scenario
	s.Config, s.Variants, s.Fitted, s.Sweep = s.under(variant.Config), nil, nil, nil
	var swept []results.Setting
	for _, setting := range point {
		if err := s.SetAt(setting.Key, setting.Value, setting.Place); err != nil {
			return err
		}
		swept = append(swept, results.Setting{Key: setting.Key, Value: setting.Value})
	}
	targets, allocators, err := s.choices()
	if err != nil {
		return err
	}
	common, err := newCell(s)
	if err != nil {
		return err
	}
	common.Variant, common.Sweep = variant.Name, swept
	counts, err := common.containerCounts()
	if err != nil {
		return err
	}
	if len(e.Cells)+len(targets)*len(allocators)*len(counts) > MaxCells {
		return tooManyCells()
	}
	for _, target := range targets {
		for _, allocator := range allocators {
			for _, count := range counts {
				cell := *common
				cell.Target, cell.Allocator, cell.Containers = results.Target(target), allocator, count
				cell.Trials = cmp.Or(s.Trials, cell.DefaultTrials())
				if len(point) == 0 {
					if cell.Published, err = variant.publishedFor(&cell); err != nil {
						return err
					}
				}
				if err := cmp.Or(e.add(&cell), cell.Check()); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (e *Experiment) add(cell *Cell) error {
	e.Cells = append(e.Cells, cell)
	if e.records += cell.Trials * max(1, len(cell.apps)); e.records > MaxRecords {
		return e.Scenario.at("trials").Errorf("cells x trials x applications come to more than the limit of %d; run fewer trials", MaxRecords)
	}
	return nil
}

// choices returns the scenario's targets and allocators.
func (s *Scenario) choices() (targets, allocators []string, err error) {
	if targets, err = chooseEach("target", s.Targets, string(results.Model), string(results.Live), string(results.Hadoop)); err != nil {
		return nil, nil, s.at("targets").Errorf("%w", err)
	}
	known := append([]string{results.Sync, results.Async}, slices.Sorted(maps.Keys(s.Custom))...)
	if allocators, err = chooseEach("allocator", s.Allocators, known...); err != nil {
		return nil, nil, s.at("allocators").Errorf("%w", err)
	}
	if len(targets) == 0 {
		targets = []string{string(results.Model)}
	}
	if len(allocators) == 0 {
		allocators = known
	}
	return targets, allocators, nil
}

func (v *Variant) publishedFor(cell *Cell) ([]results.Published, error) {
	var figures []results.Published
	for _, p := range v.Published {
		allocator, err := choose("allocator", p.Allocator, results.Sync, results.Async)
		if err != nil {
			return nil, p.at("allocator").Errorf("%w", err)
		}
		if p.Runtime == 0 || p.Runtime == Forever {
			return nil, p.at("runtime").Errorf("a published figure needs its runtime")
		}
		if allocator == cell.Allocator && p.Containers == cell.Containers {
			seconds := func(d Duration) results.Seconds { return results.Seconds(time.Duration(d).Seconds()) }
			figures = append(figures, results.Published{Run: p.Run, Runtime: seconds(p.Runtime), Stdev: seconds(p.Stdev)})
		}
	}
	return figures, nil
}
