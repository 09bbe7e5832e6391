// Package tune searches for the settings that make a scenario faster, weighs what they cost, and
// recommends the fewest changes that achieve the gain. On the model it tunes YARN's and Spark's
// settings, and on the live target those of our own allocator.
package tune

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"allocbench/bench"
	"allocbench/internal/advice"
	"allocbench/internal/doc"
	"allocbench/internal/explain"
	"allocbench/internal/input"
	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/internal/view/paste"
	"allocbench/results"
)

// Request says what to tune. Its zero value asks for the defaults.
type Request struct {
	Goal
	Variant string // which of the scenario's variants, if it has several
	// Keys lists the settings to search, each as KEY, KEY=A,B,C or KEY=LOW..HIGH.
	Keys []string
	// Evaluations is the most combinations of settings that the search tries.
	Evaluations int
	// Verify reruns the present and the recommended settings on a real ResourceManager.
	Verify bool
}

// The default number of evaluations, by target.
const (
	modelEvaluations = 150
	liveEvaluations  = 40
)

// Tuner is one search, checked and ready to run.
type Tuner struct {
	request    Request
	experiment *bench.Experiment
	cell       *bench.Cell    // at the present settings
	allocators []string       // that the advice may use
	engine     *advice.Engine // judges the advice, on the model
	async      *advice.Async  // nil unless the choice of allocator was open
	space      space
	objective  objective

	options     bench.Options
	readings    map[string]*reading // nil where the scheduler refuses the settings
	tried       []*reading          // in order
	evaluations int                 // the most that the search may try
}

// New checks a request. Where the scenario has several container counts, the largest is tuned.
func New(s *bench.Scenario, request Request) (*Tuner, error) {
	experiment, err := oneConfiguration(scenario.Scenario(*s), request)
	if err != nil {
		return nil, err
	}
	t := &Tuner{request: request, experiment: experiment, readings: map[string]*reading{}, evaluations: cmp.Or(request.Evaluations, modelEvaluations)}
	for _, cell := range experiment.Cells {
		if !slices.Contains(t.allocators, cell.Allocator) {
			t.allocators = append(t.allocators, cell.Allocator)
		}
		if t.cell == nil || cell.Containers > t.cell.Containers {
			t.cell = cell
		}
	}
	t.cell = t.cell.On(t.cell.Plan)
	t.cell.Allocator = t.cell.PresentAllocator()
	if t.live() {
		t.allocators, t.evaluations = []string{record.Async}, cmp.Or(request.Evaluations, liveEvaluations)
		if t.cell, err = t.cell.With(bench.Setting{Key: t.cell.AsyncKey().Name(), Value: "true"}); err != nil {
			return nil, err
		}
	}
	if t.objective, err = newObjective(request.Goal, t.cell); err != nil {
		return nil, err
	}
	if t.objective.Time != "runtime" {
		t.cell = t.cell.On(t.cell.WithListed(t.cell.Listed.NeverEnding()))
	}
	if t.space, err = newSpace(t.cell, request.Keys); err != nil {
		return nil, err
	}
	if len(t.allocators) > 1 && t.keysKeepAllocator() {
		t.allocators = []string{t.cell.PresentAllocator()}
	}
	if request.Verify {
		if err := t.checkVerify(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// keysKeepAllocator reports whether the user has named the keys to search, and none of them is or
// needs the other allocator.
func (t *Tuner) keysKeepAllocator() bool {
	isAllocator := func(key string) bool { return strings.HasPrefix(strings.TrimSpace(key), t.cell.AsyncKey().Name()) }
	return len(t.request.Keys) > 0 && !slices.ContainsFunc(t.request.Keys, isAllocator) && len(t.space.beside(t.space.present())) == len(t.space)-1
}

// checkVerify refuses before the search what Hadoop would refuse after it.
func (t *Tuner) checkVerify() error {
	cell, err := t.cellAt(verifying, t.space.present())
	if err == nil {
		err = cell.Check()
	}
	if err != nil {
		return input.Place{File: "--verify"}.Errorf("%w", err)
	}
	return nil
}

// oneConfiguration prepares the scenario for one variant on one target.
func oneConfiguration(s scenario.Scenario, request Request) (*bench.Experiment, error) {
	var names []string
	for _, variant := range s.Variants {
		names = append(names, variant.Name)
	}
	switch chosen := slices.Index(names, request.Variant); {
	case chosen >= 0:
		s.Variants = s.Variants[chosen : chosen+1]
	case request.Variant != "" && len(names) == 0:
		return nil, input.Place{File: "--variant"}.Errorf("the scenario has no variants; leave this out")
	case request.Variant != "":
		return nil, input.Place{File: "--variant"}.Errorf("no variant is named %.80q; %s", request.Variant, settings.Hint(request.Variant, names))
	case len(names) > 1:
		return nil, input.Errorf("the scenario has several variants; choose one with --variant: %s", strings.Join(names, ", "))
	}
	s.Sweep, s.Fitted = nil, nil
	s.AskAbout("")
	experiment, err := runner.Prepare(&s)
	if err != nil {
		return nil, err
	}
	for _, cell := range experiment.Cells {
		switch {
		case cell.Target == record.Hadoop || cell.Target != experiment.Cells[0].Target:
			return nil, input.Errorf("tune searches on one target, model or live; --verify then checks the advice on hadoop")
		case request.Verify && cell.Target != record.Model:
			return nil, input.Place{File: "--verify"}.Errorf("only advice from the model can be checked on Hadoop; leave out --target live")
		case s.Custom[cell.Allocator] != nil:
			return nil, input.Errorf("tune searches the settings of the stock allocators; leave out %.80q", cell.Allocator)
		}
	}
	return experiment, nil
}

func (t *Tuner) live() bool { return t.cell.Target == record.Live }

// Run searches, and returns the advice as a run whose cells are the measurements behind it. A
// journal in options lets an interrupted search resume, since on the model it repeats exactly.
func (t *Tuner) Run(ctx context.Context, options bench.Options) (*results.Run, error) {
	t.objective.replayError = t.cell.Scenario.History.Margin()
	t.options = options.Open()
	t.options.Announce = options.Announce
	run := t.experiment.Describe()
	run.SectionsOnly = true
	found, err := t.advise(ctx)
	if err != nil {
		run.Partial, run.Finding = true, fmt.Sprintf("The search stopped after %s of settings, so there is no advice.", doc.Plural(len(t.tried), "combination"))
		return run, err
	}
	if t.request.Verify {
		err = t.verify(ctx, found)
	}
	t.report(run, found)
	run.Partial = err != nil
	return run, err
}

func (t *Tuner) advise(ctx context.Context) (*outcome, error) {
	if err := t.prepare(ctx); err != nil {
		return nil, err
	}
	// The usual thrift comes first, in case the evaluations run out. The other two fill in the trade-off.
	thrifts, choose := []float64{1, 0.01, 4}, t.trim
	if t.live() {
		thrifts, choose = thrifts[:1], t.race
	} else if err := t.searchRefresh(ctx); err != nil {
		return nil, err
	}
	for _, thrift := range thrifts {
		if err := t.search(ctx, thrift); err != nil {
			return nil, err
		}
	}
	winner, err := choose(ctx)
	if err != nil {
		return nil, err
	}
	if instead := t.instead(); instead != nil {
		r, err := t.read(ctx, instead)
		if err != nil {
			return nil, err
		}
		if won := t.readings[winner.key()]; r != nil && (r.seconds < won.seconds || won.restart && !r.restart) {
			winner = instead
		}
	}
	return t.confirm(ctx, winner)
}

// instead returns the change for whose sake async was turned down, if it was. The advice must do as well.
func (t *Tuner) instead() point {
	if t.async == nil || t.async.Instead == nil || len(t.allocators) > 1 {
		return nil
	}
	change := t.async.Instead.Settings[0]
	i := t.space.find(change.Key)
	return t.space.move(t.space.present(), i, slices.Index(t.space[i].values, change.Value))
}

// prepare settles what is searched and for how long, and reads the present settings.
func (t *Tuner) prepare(ctx context.Context) error {
	if !t.live() {
		t.engine = advice.New(t.cell, t.options)
		if err := t.addLimits(ctx); err != nil {
			return err
		}
	}
	started := time.Now()
	present, err := t.read(ctx, t.space.present())
	if err != nil {
		return err
	}
	if t.request.Evaluations == 0 && !t.live() {
		const fewest = 20
		budget := int64(32 * runner.Budget)
		if t.cell.Traced() {
			budget /= 4 // a container that runs and ends costs more than one that is only granted
		}
		t.evaluations = min(t.evaluations, max(fewest, int(budget/present.work)))
	}
	if most := time.Since(started) * time.Duration(t.evaluations+10); most > 20*time.Second && t.options.Announce != nil {
		t.options.Announce(fmt.Sprintf("Trying up to %d combinations may take about %s; --evaluations sets how many. Ctrl-C keeps finished trials.",
			t.evaluations, most.Round(10*time.Second)))
	}
	if len(t.allocators) < 2 {
		return nil
	}
	if t.async, err = t.engine.Async(ctx); err != nil {
		return err
	}
	// Bounds, or keys that need an allocator, ask another question than whether async is worth having.
	if t.objective.isUsual() && len(t.request.Keys) == 0 {
		t.allocators = []string{t.async.Advised}
	}
	_, err = t.read(ctx, t.space.switched())
	return err
}

// addLimits adds the limits that hold back the applications which the user selected.
func (t *Tuner) addLimits(ctx context.Context) error {
	if t.cell.Selection.Empty() || len(t.request.Keys) > 0 {
		return nil
	}
	base, err := t.engine.Base(ctx)
	if err != nil {
		return err
	}
	for _, ladder := range explain.Candidates(t.cell, base, t.cell.Asked()) {
		if t.space.find(ladder.Key) >= 0 {
			continue
		}
		// One that --key would refuse, such as the size of the nodes, is left to explain.
		if d, err := newDimension(t.cell, ladder.Key, ladder.Values); err == nil {
			t.space = slices.Insert(t.space, allocatorDimension+1, d)
		}
	}
	return nil
}

// searchRefresh tries first what needs no restart, so that a restart has to earn its place.
func (t *Tuner) searchRefresh(ctx context.Context) error {
	present := t.space.present()
	if !t.allowed(present) {
		return nil
	}
	d := t.descent(ctx, 1, new(t.evaluations*2/3))
	_, err := d.run(present, slices.DeleteFunc(t.space.beside(present), func(i int) bool { return t.space[i].Startup }))
	return err
}

// descent searches until so many points have been tried in all.
func (t *Tuner) descent(ctx context.Context, thrift float64, limit *int) *descent {
	return &descent{sizes: t.space.sizes(), move: t.space.move, score: func(p point) (float64, error) {
		if _, known := t.readings[p.key()]; !known && len(t.tried) >= *limit {
			return math.Inf(1), nil
		}
		r, err := t.read(ctx, p)
		return t.score(r, thrift), err
	}}
}

// search descends from the present settings under each allocator, since few settings act on both.
func (t *Tuner) search(ctx context.Context, thrift float64) error {
	for i, allocator := range t.allocators {
		// Each allocator gets its share of the evaluations that are left.
		limit := len(t.tried) + (t.evaluations-len(t.tried))/(len(t.allocators)-i)
		d := t.descent(ctx, thrift, &limit)
		start := t.space.withAllocator(allocator)
		dimensions, before := t.space.beside(start), len(t.tried)
		if _, err := d.run(start, dimensions); err != nil {
			return err
		}
		if t.objective.steady || t.objective.traced {
			continue // each evaluation takes seconds
		}
		// What is left of a fifth of the space goes on looking further, in case that was only a dip.
		limit = min(limit, before+d.points(dimensions)/5)
		if err := d.spread(dimensions, func() bool { return len(t.tried) < limit }); err != nil {
			return err
		}
	}
	return nil
}

// score is the objective's, but for a slight preference for fewer changes. r may be nil.
func (t *Tuner) score(r *reading, thrift float64) float64 {
	if r == nil || !t.allowed(r.at) || t.harms(r) {
		return math.Inf(1)
	}
	return t.objective.score(r, thrift) + 0.005*float64(len(t.space.changed(r.at)))
}

// harms reports whether a reading stops work that runs now, or overloads a ResourceManager that now keeps up.
func (t *Tuner) harms(r *reading) bool {
	present := t.tried[0]
	return r.stranded > present.stranded && r.missing >= present.missing || r.overloads(present)
}

// ranked returns what was tried, the best first.
func (t *Tuner) ranked() []*reading {
	return slices.SortedStableFunc(slices.Values(t.tried), func(a, b *reading) int { return cmp.Compare(t.score(a, 1), t.score(b, 1)) })
}

// read measures a point on the search's seeds, once. It returns nil if the scheduler refuses it.
func (t *Tuner) read(ctx context.Context, p point) (*reading, error) {
	if r, known := t.readings[p.key()]; known {
		return r, nil
	}
	t.readings[p.key()] = nil
	records, err := t.measure(ctx, searching, p)
	if input.IsError(err) && len(t.tried) > 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r := t.readingOf(p, &records[0])
	t.readings[p.key()], t.tried = r, append(t.tried, r)
	return r, nil
}

func (t *Tuner) readingOf(p point, c *record.Cell) *reading {
	r := t.objective.read(p, c)
	r.restart = !t.live() && paste.NeedsRestart(t.space.changes(p))
	for i := range c.Trials {
		r.work += t.cell.Work(&c.Trials[i])
	}
	if r.loadNow = r.load; len(t.tried) > 0 {
		r.loadNow = t.tried[0].load
	}
	return r
}

// stage is a part of the tuning that has seeds of its own, so that no luck carries over.
type stage int64

const (
	searching stage = iota
	racing
	confirming
	verifying
)

// cellAt returns the cell that measures a point at a stage.
func (t *Tuner) cellAt(stage stage, p point) (*bench.Cell, error) {
	cell, err := t.cell.With(t.space.changes(p)...)
	if err != nil {
		return nil, err
	}
	cell.Allocator, cell.Published = t.space.allocator(p), nil
	// The advice is confirmed on the scenario's own seeds, as every command's is, and Hadoop gets those too.
	cell.Seed ^= int64(confirming-min(stage, confirming)) << 40
	trials := cell.DefaultTrials()
	switch {
	case stage == verifying:
		cell.Target, trials = record.Hadoop, min(trials, 3)
	case t.live() && stage == searching:
		cell.Plan, trials = cell.WithWindow(cell.Window/4), 1
	case t.live():
		cell.Plan, trials = cell.WithWindow(cell.Window/3), 6
	case stage == searching && len(cell.Nodes) > 300:
		trials = min(trials, 10)
	case stage == searching:
		trials = min(trials, 20)
	}
	cell.Trials, cell.UntilDecided = cmp.Or(cell.Scenario.Trials, trials), false
	return cell, nil
}

// measure runs points together, so that their live trials interleave.
func (t *Tuner) measure(ctx context.Context, stage stage, points ...point) ([]record.Cell, error) {
	cells := make([]*bench.Cell, len(points))
	for i, p := range points {
		var err error
		if cells[i], err = t.cellAt(stage, p); err != nil {
			return nil, err
		}
	}
	options := t.options
	if stage != verifying {
		options.Announce = nil
	}
	return bench.RunCells(ctx, cells, options)
}
