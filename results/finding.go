package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
)

// Conclusion is the run's finding in a sentence or two: Finding if that is set, or else what the
// cells show. It speaks for the target that is closest to a real cluster.
func (r *Run) Conclusion() string {
	all := r.Measured()
	switch {
	case r.Finding != "" || len(r.Cells) == 0:
		return r.Finding
	case len(all) == 0:
		return "No trial finished."
	}
	cells := Where(all, func(c *Cell) bool { return c.Target == Hadoop })
	if len(cells) == 0 {
		cells = Where(all, func(c *Cell) bool { return c.Target == all[0].Target })
	}
	var sentences []string
	for _, find := range []func([]*Cell) string{
		livelockFinding, sweepFinding, activationFinding, sharingFinding, orderFinding, speedUpFinding, shortfallFinding, plainFinding,
	} {
		if finding := find(cells); finding != "" {
			sentences = append(sentences, evidence(cells[0])+", "+finding+".")
			break
		}
	}
	if errors := PublishedErrors(cells); errors.N > 0 {
		sentences = append(sentences, "Against the published runtimes: "+errors.String()+".")
	}
	if _, errors := hadoopTable(PairUp(all, ByTarget, string(Hadoop), string(Model)), Headline(all), nil); errors.N > 0 {
		sentences = append(sentences, fmt.Sprintf("The model against Hadoop: %s; the largest difference is %s.", errors, FormatValue(Headline(all), errors.widest)))
	}
	return strings.Join(sentences, " ")
}

func evidence(c *Cell) string {
	switch c.Target {
	case Model:
		return "In the model"
	case Hadoop:
		return strings.TrimSpace("On Hadoop " + c.Hadoop)
	}
	return "With our own allocator on this machine"
}

// aside names a cell in brackets, if the axes give it a name.
func aside(axes Axes, c *Cell) string {
	if label := axes.Label(c); label != "" {
		return " (" + label + ")"
	}
	return ""
}

func livelockFinding(cells []*Cell) string {
	looping := Where(cells, func(c *Cell) bool { return c.FirstCycle() != nil })
	if len(looping) == 0 {
		return ""
	}
	if len(looping) == len(cells) {
		return fmt.Sprintf("the scheduler livelocks, with %s", describeCycle(looping[0].FirstCycle()))
	}
	calm := Where(cells, func(c *Cell) bool { return c.FirstCycle() == nil })
	return fmt.Sprintf("the scheduler livelocks under %s, with %s, but not under %s",
		nameCells(looping, cells), describeCycle(looping[0].FirstCycle()), nameCells(calm, cells))
}

// sweepFinding reports the series on which the swept settings make the most difference.
func sweepFinding(cells []*Cell) string {
	axes, measure := Varying(cells), Headline(cells)
	swept, rest := axes.Only(BySweep), axes.Without(BySweep)
	if len(swept) == 0 {
		return ""
	}
	finding, widest := "", -1.0
	for _, series := range rest.Group(Largest(Where(cells, func(c *Cell) bool { return measure.Of(c).Complete() }))) {
		if len(series) < 2 {
			continue
		}
		byMean := func(a, b *Cell) int { return cmp.Compare(measure.Of(a).Mean(), measure.Of(b).Mean()) }
		low, high := slices.MinFunc(series, byMean), slices.MaxFunc(series, byMean)
		if spread := measure.Of(high).Mean() - measure.Of(low).Mean(); spread > widest {
			widest = spread
			finding = fmt.Sprintf("the %s%s ranges from %s at %s to %s at %s", measure.Name, aside(rest, low),
				formatMeasure(measure, low), swept.Label(low), formatMeasure(measure, high), swept.Label(high))
			if spread == 0 {
				finding = fmt.Sprintf("the %s%s is %s at every point of the sweep that has one", measure.Name, aside(rest, low), formatMeasure(measure, low))
			}
		}
	}
	return finding
}

// wherever returns what is said of one cell, and names all the cells of which the same can be said.
func wherever(c *Cell, cells []*Cell, say func(*Cell) string) string {
	said := say(c)
	if names := nameCells(Where(cells, func(other *Cell) bool { return say(other) == said }), cells); names != "" {
		return said + " (" + names + ")"
	}
	return said
}

// activationFinding reports an application that was kept from starting while others ran.
func activationFinding(cells []*Cell) string {
	held := slices.IndexFunc(cells, func(c *Cell) bool { return c.IsShared() && heldBack(c) != "" })
	if held < 0 {
		return ""
	}
	return wherever(cells[held], cells, heldBack)
}

// heldBack describes the application that waited longest to be activated, if any waited long.
func heldBack(c *Cell) string {
	finding, longest := "", noticeable
	typical, _ := c.TypicalTrial()
	for _, app := range typical.Apps {
		for _, wait := range app.Waits {
			inactive := wait.Cause == cluster.AMLimit || wait.Cause == cluster.UserAMLimit || wait.Cause == cluster.AppLimit
			if !inactive || wait.Seconds <= longest {
				continue
			}
			longest, finding = wait.Seconds, fmt.Sprintf("%s never starts, held back by %s", app.Name, wait.Cause)
			if app.Started {
				finding = fmt.Sprintf("%s keeps %s from starting for %s", wait.Cause, app.Name, doc.Duration(wait.Seconds))
			}
		}
	}
	return finding
}

// sharingFinding reports who ends up with what, when applications cannot all have what they ask for.
func sharingFinding(cells []*Cell) string {
	short := slices.IndexFunc(cells, func(c *Cell) bool { return c.IsShared() && !c.EverFull() })
	if short < 0 {
		return ""
	}
	return wherever(cells[short], cells, holdings)
}

func holdings(c *Cell) string {
	const most = 4
	if len(c.Apps) > most {
		return shortfallClause(c)
	}
	var holdings []string
	for _, app := range c.Apps {
		holdings = append(holdings, fmt.Sprintf("%s holds %d of %d", app.Name, app.Held, app.Requested))
	}
	return "not every request is met: at the end " + strings.Join(holdings, ", ")
}

// orderFinding reports applications that asked together but were served in turn.
func orderFinding(cells []*Cell) string {
	inTurn := Where(cells, func(c *Cell) bool { return !c.AnyTrial(func(t *Trial) bool { return !t.ServedInTurn() }) })
	if len(inTurn) == 0 {
		return ""
	}
	finding := "the applications are served one after another"
	if others := Where(cells, func(c *Cell) bool { return !slices.Contains(inTurn, c) }); len(others) > 0 {
		finding += fmt.Sprintf(" under %s, and not under %s", nameCells(inTurn, cells), nameCells(others, cells))
	}
	if speedUp := speedUpFinding(inTurn); speedUp != "" {
		finding += ". " + capitalized(speedUp)
	}
	return finding
}

func shortfallClause(c *Cell) string {
	clause := c.Shortfall() + " containers are granted"
	if c.Granted > 0 {
		clause = "only " + clause
	}
	switch {
	case c.Unfinished > 0:
		return clause + " before the deadline"
	case c.LimitedBy == nil:
		return clause
	case !binds(*c.LimitedBy):
		return clause + " before the application ends"
	}
	return clause + ", limited by " + string(*c.LimitedBy)
}

// speedUpFinding reports the largest request that both allocators met.
func speedUpFinding(cells []*Cell) string {
	measure := Headline(cells)
	var best Pair
	var ratio Ratio
	for _, p := range PairUp(cells, ByAllocator, Sync, Async) {
		if r, ok := p.SpeedUp(measure); ok && (best.Base == nil || p.Base.Containers > best.Base.Containers) {
			best, ratio = p, r
		}
	}
	if best.Base == nil || measure.Name == ContainersGranted.Name {
		return ""
	}
	finding := fmt.Sprintf("%s %s with sync and %s with async",
		subject(best.Base, measure, Varying(cells).Without(ByAllocator)), formatMeasure(measure, best.Base), formatMeasure(measure, best.Other))
	switch _, _, known := ratio.Interval(Alpha); {
	case !known:
	case !ratio.Differs(Alpha):
		finding += ": no clear difference"
	case ratio.Value < 1:
		finding += ": async is worse"
	case measure.IsTime:
		finding += fmt.Sprintf(": async saves %s (%s)", saved(best, measure), factor(ratio.Value))
	default:
		finding += ": " + factor(ratio.Value)
	}
	if shortfall := shortfallFinding(cells); shortfall != "" {
		finding += ". But " + shortfall
	}
	return finding
}

// shortfallFinding reports the first of the largest requests that was not met.
func shortfallFinding(cells []*Cell) string {
	cells = Largest(Where(cells, (*Cell).IsRequest))
	short := slices.IndexFunc(cells, func(c *Cell) bool { return c.Granted < c.Requested })
	if short < 0 {
		return ""
	}
	return wherever(cells[short], cells, shortfallClause)
}

// subject opens a sentence that goes on with a value of the measure.
func subject(c *Cell, measure Measure, axes Axes) string {
	switch measure.Name {
	case FullAllocationTime.Name:
		return fmt.Sprintf("getting %s%s takes", doc.Plural(c.Requested, "container"), aside(axes.Without(ByContainers), c))
	case Throughput.Name, ContainersGranted.Name:
		return fmt.Sprintf("the number of %s%s is", measure.Name, aside(axes, c))
	}
	return fmt.Sprintf("the %s%s is", measure.Name, aside(axes, c))
}

func plainFinding(cells []*Cell) string {
	measure, c := Headline(cells), Largest(cells)[0]
	if !measure.Of(c).Complete() {
		return fmt.Sprintf("not every trial%s gave a %s", aside(Varying(cells), c), measure.Name)
	}
	return fmt.Sprintf("%s %s with %s", subject(c, measure, Varying(cells).Without(ByAllocator)), formatMeasure(measure, c), c.Allocator)
}

// Caveats is what must be read beside the results: whether they are whole, and the run's notes.
func (r *Run) Caveats() []string {
	var caveats []string
	if r.Partial {
		caveats = append(caveats, fmt.Sprintf("Partial results: the run stopped early. %d of %s have finished trials.",
			len(r.Measured()), doc.Plural(len(r.Cells), "cell")))
	}
	var unfinished remarks
	for _, c := range r.Measured() {
		if c.Unfinished > 0 {
			unfinished.add(c, fmt.Sprintf("Unfinished: %d of %s reached the deadline and rank worst.", c.Unfinished, doc.Plural(len(c.Trials), "trial")))
		}
	}
	return slices.Concat(caveats, unfinished.list(r.Measured()), r.Notes)
}
