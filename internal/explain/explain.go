// Package explain says why applications waited. It adds up the states that the model saw them pass
// through, gives the arithmetic and the setting behind each, and suggests a change only after
// running the scenario again with it.
package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/internal/view/phrase"
	"allocbench/results"
)

// MaxCells is how many configurations one command explains.
const MaxCells = 16

// Request narrows what is explained.
type Request struct {
	Variant string
	// App is an application of the scenario, by name, or of its snapshot, by ID.
	App string
}

// Explainer is a request that has been checked.
type Explainer struct {
	experiment *runner.Experiment
	cells      []*runner.Cell
	app        string
}

// New checks a request. Unless the scenario says otherwise, it explains the allocator that the
// settings select, and the largest of the default container counts.
func New(s *scenario.Scenario, request Request) (*Explainer, error) {
	experiment, err := runner.Prepare(s)
	if err != nil {
		return nil, err
	}
	e := &Explainer{experiment: experiment, app: strings.TrimSpace(request.App)}
	var variants []string
	largest := map[string]int{}
	for _, cell := range experiment.Cells {
		variants, largest[cell.Variant] = append(variants, cell.Variant), max(largest[cell.Variant], cell.Containers)
	}
	if request.Variant != "" && !slices.Contains(variants, request.Variant) {
		return nil, input.Place{File: "--variant"}.Errorf("no variant is named %.80q; %s", request.Variant, settings.Hint(request.Variant, slices.Compact(variants)))
	}
	for _, cell := range experiment.Cells {
		switch {
		case cell.Target != record.Model || cell.Steady():
			return nil, input.Errorf("explain looks inside the model at applications that wait; use --target model, without a window")
		case cell.Variant != cmp.Or(request.Variant, cell.Variant):
		case len(cell.Scenario.Allocators) == 0 && cell.Allocator != cell.PresentAllocator():
		case len(cell.Scenario.Containers) == 0 && cell.Containers != largest[cell.Variant]:
		default:
			if err := e.add(cell); err != nil {
				return nil, err
			}
		}
	}
	if len(e.cells) > MaxCells {
		return nil, input.Errorf("that is %d configurations, and explain takes %d; choose with --variant, --containers or --allocator", len(e.cells), MaxCells)
	}
	return e, nil
}

func (e *Explainer) add(cell *runner.Cell) error {
	p := cell.Plan
	if e.app != "" && !p.Listed.Has(e.app) {
		if p = p.Following(e.app); p == nil {
			return input.Place{File: "--app"}.Errorf("no application is named %.80q; give a name from the scenario, or an ID from the snapshot's apps.json", e.app)
		}
	}
	e.cells = append(e.cells, cell.On(p.WithListed(p.Listed.NeverEnding())))
	return nil
}

// Run runs the scenario, and again with each change that might help.
func (e *Explainer) Run(ctx context.Context, options runner.Options) (*results.Run, error) {
	run := e.experiment.Describe()
	run.SectionsOnly = true
	var err error
	if run.Cells, err = runner.RunCells(ctx, e.cells, options); err != nil {
		return run, err
	}
	records := make([]*record.Cell, len(run.Cells))
	for i := range run.Cells {
		records[i] = &run.Cells[i]
	}
	axes := record.Varying(records)
	for i, cell := range e.cells {
		subjects, others := subjectsOf(records[i], e.app)
		adviser := newAdviser(ctx, cell, records[i])
		for j, s := range subjects {
			s.inSnapshot = !cell.Listed.Has(s.name)
			advice, err := adviser.advise(s)
			if err != nil {
				return run, err
			}
			where, first := phrase.Label(axes, records[i]), i == 0 && j == 0
			if first {
				run.Finding = finding(s, where, advice)
			}
			run.Sections = append(run.Sections, section(cell, s, where, advice, first))
		}
		if others > 0 {
			run.Sections = append(run.Sections, leftOut(others, cell.Traced()))
		}
	}
	return run, nil
}
