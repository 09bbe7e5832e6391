// Package advice answers one question for every command that advises: on a fixed load and paired seeds, what
// does a change do to each queue? The commands differ in which changes they propose.
package advice

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"allocbench/internal/compare"
	"allocbench/internal/input"
	"allocbench/internal/plan"
	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
)

// Standard is the least saving that is worth advising, and the chance of error at each look.
var Standard = compare.Notable(record.Alpha / record.Looks)

// Change is something to try. Its zero value changes nothing.
type Change struct {
	// Plan, if set, replaces the base's before the settings are applied.
	Plan      *plan.Plan
	Settings  scenario.Settings
	Allocator string
}

// Engine tries changes to one cell. It runs no trial twice, whichever questions need it. It is for one goroutine.
type Engine struct {
	base    *runner.Cell
	options runner.Options
	trials  map[string]*trials
}

// trials are those of one plan under one allocator.
type trials struct {
	cell   *runner.Cell
	record *record.Cell
}

// New returns an engine that has run nothing yet.
func New(base *runner.Cell, options runner.Options) *Engine {
	return &Engine{base: base, options: options.Open(), trials: map[string]*trials{}}
}

// Base returns the trials of the unchanged cell: as many as benchrun run would give it.
func (e *Engine) Base(ctx context.Context) (*record.Cell, error) {
	base, err := e.trialsOf(Change{})
	if err != nil {
		return nil, err
	}
	cell := *base.cell
	cell.Done = base.record.Trials
	records, err := runner.RunCells(ctx, []*runner.Cell{&cell}, e.options)
	if err != nil {
		return nil, err
	}
	if len(records[0].Trials) > len(base.record.Trials) {
		base.record = &records[0]
	}
	return &records[0], nil
}

// trialsOf returns an input error if the scheduler would refuse the change.
func (e *Engine) trialsOf(change Change) (*trials, error) {
	cell := e.base.On(cmp.Or(change.Plan, e.base.Plan))
	if len(change.Settings) > 0 {
		var err error
		if cell, err = cell.With(change.Settings...); err != nil {
			return nil, err
		}
	}
	cell.Allocator = cmp.Or(change.Allocator, cell.Allocator)
	hash, err := cell.Hash()
	if err != nil {
		return nil, err
	}
	key := fmt.Sprint(hash, "/", cell.Allocator)
	if e.trials[key] == nil {
		if err := cell.Check(); err != nil {
			return nil, err
		}
		e.trials[key] = &trials{cell: cell, record: &record.Cell{}}
	}
	return e.trials[key], nil
}

// extend brings each up to n trials.
func (e *Engine) extend(ctx context.Context, n int, all ...*trials) error {
	var cells []*runner.Cell
	all = slices.DeleteFunc(scenario.Distinct(all), func(t *trials) bool { return len(t.record.Trials) >= n })
	for _, t := range all {
		cell := *t.cell
		cell.Trials, cell.UntilDecided, cell.Done = n, false, t.record.Trials
		cells = append(cells, &cell)
	}
	records, err := runner.RunCells(ctx, cells, e.options)
	if err != nil {
		return err
	}
	for i, t := range all {
		t.record = &records[i]
	}
	return nil
}

// Measure returns the first n trials of each change, for a command that has a figure of its own to read from them.
func (e *Engine) Measure(ctx context.Context, n int, changes ...Change) (records []*record.Cell, err error) {
	all := make([]*trials, len(changes))
	for i, change := range changes {
		if all[i], err = e.trialsOf(change); err != nil {
			return nil, err
		}
	}
	if err := e.extend(ctx, n, all...); err != nil {
		return nil, err
	}
	for _, t := range all {
		records = append(records, t.record.First(n))
	}
	return records, nil
}

// Try returns what one change does to the selected applications and to every queue.
func (e *Engine) Try(ctx context.Context, who record.Selection, change Change) (*Effect, error) {
	effects, err := e.TryAll(ctx, who, change)
	if err != nil {
		return nil, err
	}
	return effects[0], nil
}

// TryAll returns the effect of each change, in order. It doubles their trials until the intervals decide or
// the budget is spent, and stops early on one that does not help or that another clearly beats. The answer
// does not depend on what was asked before.
func (e *Engine) TryAll(ctx context.Context, who record.Selection, changes ...Change) ([]*Effect, error) {
	return e.race(ctx, Change{}, who, Standard, changes)
}

func (e *Engine) race(ctx context.Context, from Change, who record.Selection, rule compare.Rule, changes []Change) ([]*Effect, error) {
	base, err := e.trialsOf(from)
	if err != nil {
		return nil, err
	}
	var effects, open []*Effect
	for _, change := range changes {
		effect := &Effect{Change: change, who: who, rule: rule, margin: e.base.Scenario.History.Margin()}
		if effect.trials, err = e.trialsOf(change); input.IsError(err) {
			effect.Rejected = err
		} else if err != nil {
			return nil, err
		} else {
			open = append(open, effect)
		}
		effects = append(effects, effect)
	}
	for n := 0; len(open) > 0; {
		before := n
		if n, err = e.nextLook(ctx, base, n); err != nil || n == before {
			return effects, err
		}
		running := []*trials{base}
		for _, effect := range open {
			running = append(running, effect.trials)
		}
		if err := e.extend(ctx, n, running...); err != nil {
			return nil, err
		}
		first := base.record.First(n)
		for _, effect := range open {
			effect.judge(first)
		}
		leader := slices.MinFunc(open, byService)
		open = slices.DeleteFunc(open, func(effect *Effect) bool {
			losing := effect.Selected.Verdict == compare.Same || effect.Selected.Verdict == compare.Worse || leader.Helps() && leader.Beats(effect)
			// One that may be advised gets the cell's usual trials, so that its figures go with the base's.
			return losing || effect.Decided && n >= e.base.Trials
		})
	}
	return effects, nil
}

// nextLook returns how many trials to judge by, after n.
func (e *Engine) nextLook(ctx context.Context, base *trials, n int) (int, error) {
	const fewest = 3 // two would give an interval too wide for any verdict
	switch fixed := e.base.Scenario.Trials; {
	case fixed > 0 && n == 0:
		return min(fixed, runner.FirstLook), nil
	case fixed > 0:
		return fixed, nil
	case n == 0:
		err := e.extend(ctx, 1, base)
		return max(fewest, base.cell.NextLook(base.record.First(1).Trials)), err
	}
	next := base.cell.NextLook(base.record.Trials[:n])
	if n < e.base.Trials && (next == n || next*2 > e.base.Trials) {
		return e.base.Trials, nil
	}
	return next, nil
}
