package results

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"allocbench/internal/doc"
	"allocbench/internal/input"
)

// Verdict says how B stands against A in one measure of one cell.
type Verdict string

// The verdicts.
const (
	Better            Verdict = "better"
	Worse             Verdict = "worse"
	NoClearDifference Verdict = "no clear difference"
	TooFewTrials      Verdict = "too few trials"
)

// Change is one measure of one cell in two runs.
type Change struct {
	Cell    string   `json:"cell"`
	Measure string   `json:"measure"`
	A       *float64 `json:"a"` // the mean, or nil if no trial gave a value
	B       *float64 `json:"b"`
	// Change is B over A, less 1. It is nil if some trial gave no value. Low and High bound it.
	Change  *float64 `json:"change"`
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	Verdict Verdict  `json:"verdict"`

	cells   Pair
	measure Measure
}

// Comparison is run B set against run A. Its intervals hold together at 95% (Bonferroni), so the
// chance of any false verdict in it is at most 5%, however many cells there are.
type Comparison struct {
	Format  int      `json:"format"`
	Finding string   `json:"finding"`
	Notes   []string `json:"notes"` // where the runs' inputs differ
	Changes []Change `json:"changes"`

	axes      Axes
	unmatched int  // cells of A that B lacks
	partial   bool // B stopped early
}

// Compare sets each cell of b against the same cell of a.
func Compare(a, b *Run) (*Comparison, error) {
	cellsA, cellsB := a.Measured(), b.Measured()
	// An axis with one value in each run takes no part in matching, so a sync run can be set against
	// an async one.
	varying := slices.Concat(Varying(cellsA), Varying(cellsB))
	axes := AxesOf(slices.Concat(cellsA, cellsB)).Keep(func(axis Axis) bool {
		return slices.ContainsFunc(varying, func(v Axis) bool { return v.Kind == axis.Kind && v.Key == axis.Key })
	})
	inB := map[string]*Cell{}
	for _, c := range cellsB {
		inB[axes.Key(c)] = c
	}
	comparison := &Comparison{Format: FormatVersion, axes: axes}
	var pairs []Pair
	for _, c := range cellsA {
		p := Pair{Base: c, Other: inB[axes.Key(c)]}
		if p.Other == nil {
			continue
		}
		pairs = append(pairs, p)
		for _, measure := range measures(p) {
			comparison.Changes = append(comparison.Changes, Change{Cell: axes.Label(c), Measure: measure.Name, cells: p, measure: measure})
		}
	}
	if len(comparison.Changes) == 0 {
		return nil, input.Errorf("the runs have no measured cell in common; compare runs of the same variants, sizes, targets and allocators")
	}
	for i := range comparison.Changes {
		comparison.Changes[i].judge(Alpha / float64(len(comparison.Changes)))
	}
	comparison.unmatched, comparison.partial = len(cellsA)-len(pairs), b.Partial
	comparison.Notes = differences(a, b, pairs)
	comparison.Finding = comparison.finding()
	return comparison, nil
}

// measures lists what both cells can be compared on.
func measures(p Pair) []Measure {
	both := func(test func(*Cell) bool) bool { return test(p.Base) && test(p.Other) }
	var measures []Measure
	if both((*Cell).IsSteady) {
		measures = append(measures, Throughput, TailLatency)
	}
	if both((*Cell).IsRequest) {
		measures = append(measures, FullAllocationTime, RuntimeTime)
		if !both(func(c *Cell) bool { return c.Granted == c.Requested }) {
			measures = append(measures, ContainersGranted)
		}
	}
	if both((*Cell).IsTrace) {
		measures = append(measures, ContainerWait, ApplicationWait, WorstQueueWait)
	}
	return slices.DeleteFunc(measures, func(m Measure) bool { return both(func(c *Cell) bool { return len(m.Of(c).Values) == 0 }) })
}

func (c *Change) judge(alpha float64) {
	a, b := c.measure.Of(c.cells.Base), c.measure.Of(c.cells.Other)
	if len(a.Values) > 0 {
		c.A = new(a.Mean())
	}
	if len(b.Values) > 0 {
		c.B = new(b.Mean())
	}
	ratio, ok := RatioOf(c.measure, c.cells.Other, c.cells.Base)
	if !ok {
		c.Verdict = rankVerdict(badness(c.measure, a), badness(c.measure, b), alpha)
		return
	}
	c.Change, c.Verdict = new(ratio.Value-1), TooFewTrials
	if low, high, ok := ratio.Interval(alpha); ok {
		c.Low, c.High, c.Verdict = new(low-1), new(high-1), NoClearDifference
	}
	if ratio.Differs(alpha) {
		c.Verdict = Worse
		if ratio.Value > 1 == c.measure.HigherIsBetter {
			c.Verdict = Better
		}
	}
}

// badness gives every trial a score that is higher when it is worse, and highest when it gave no value.
func badness(m Measure, s Sample) []float64 {
	scores := slices.Repeat([]float64{math.MaxFloat64}, s.Missing)
	for _, value := range s.Values {
		if m.HigherIsBetter {
			value = -value
		}
		scores = append(scores, value)
	}
	slices.Sort(scores)
	return scores
}

// rankVerdict judges samples that have no ratio, by Mann and Whitney's test.
func rankVerdict(a, b []float64, alpha float64) Verdict {
	lead := 0 // over all pairs of trials: how many more times B is worse than better
	for _, score := range b {
		below, _ := slices.BinarySearch(a, score)
		notAbove, _ := slices.BinarySearch(a, math.Nextafter(score, math.Inf(1)))
		lead += below - (len(a) - notAbove)
	}
	// Runs that each gave one answer every time need no test: "always" against "never" is a difference.
	constant := a[0] == a[len(a)-1] && b[0] == b[len(b)-1]
	thresholds := &benchmath.DefaultThresholds
	switch {
	case min(len(a), len(b)) < 2:
		return TooFewTrials
	case lead == 0:
		return NoClearDifference
	case !constant && benchmath.AssumeNothing.Compare(benchmath.NewSample(a, thresholds), benchmath.NewSample(b, thresholds)).P > alpha:
		return NoClearDifference
	case lead > 0:
		return Worse
	}
	return Better
}

// loss is how much worse B is, as a fraction of A. Trials that no longer finish lose without bound.
func (c Change) loss() float64 {
	switch {
	case c.Change == nil:
		return math.Inf(1)
	case c.measure.HigherIsBetter:
		return -*c.Change
	}
	return *c.Change
}

// WorseBy returns the changes that are clearly worse, and by more than the fraction, the worst first.
func (c *Comparison) WorseBy(fraction float64) []Change {
	worse := slices.DeleteFunc(slices.Clone(c.Changes), func(change Change) bool {
		return change.Verdict != Worse || change.loss() <= fraction
	})
	slices.SortStableFunc(worse, func(a, b Change) int { return cmp.Compare(b.loss(), a.loss()) })
	return worse
}

// Gap says why the comparison could have missed a regression altogether. It is empty if it is whole.
func (c *Comparison) Gap() string {
	switch {
	case c.partial:
		return "it stopped early; run it to the end"
	case c.unmatched > 0:
		return "it lacks " + doc.Plural(c.unmatched, "cell") + " that A has; run the same cells"
	case c.Count(TooFewTrials) > 0:
		return "one trial cannot tell a change from chance; run both with --trials 5 or more"
	}
	return ""
}

// Count returns how many changes have the verdict.
func (c *Comparison) Count(verdict Verdict) int {
	n := 0
	for _, change := range c.Changes {
		if change.Verdict == verdict {
			n++
		}
	}
	return n
}
