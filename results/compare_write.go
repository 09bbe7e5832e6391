package results

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"allocbench/internal/doc"
)

func (c *Comparison) finding() string {
	total := doc.Plural(len(c.Changes), "comparison")
	worse, better, unjudged := c.Count(Worse), c.Count(Better), c.Count(TooFewTrials)
	var finding string
	switch {
	case unjudged == len(c.Changes):
		return "One trial cannot tell a change from chance; run both again with --trials 5 or more."
	case worse+better == 0:
		finding = fmt.Sprintf("No clear difference between A and B in %s.", total)
	default:
		finding = fmt.Sprintf("B is worse in %d and better in %d of %s.", worse, better, total)
	}
	if worse > 0 {
		finding += fmt.Sprintf(" The worst is %s.", c.WorseBy(0)[0])
	}
	if unjudged > 0 {
		finding += fmt.Sprintf(" %d had too few trials to judge.", unjudged)
	}
	return finding
}

func (c Change) String() string {
	text := c.Measure
	if c.Cell != "" {
		text += " (" + c.Cell + ")"
	}
	text += fmt.Sprintf(", from %s to %s", formatMeasure(c.measure, c.cells.Base), formatMeasure(c.measure, c.cells.Other))
	if c.Change != nil {
		text += " (" + doc.Change(*c.Change) + ")"
	} else if c.missed() != "" {
		text += " (trials " + c.missed() + ")"
	}
	return text
}

// missed counts the trials that gave no value, in A and then in B. It is empty if there were none.
func (c Change) missed() string {
	a, b := c.measure.Of(c.cells.Base).Missing, c.measure.Of(c.cells.Other).Missing
	if a+b == 0 {
		return ""
	}
	return fmt.Sprintf("missed: %d, then %d", a, b)
}

// Write prints the comparison. Benchfmt has no form for one, so it gives the tables as comments.
func (c *Comparison) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(c)
	case CSV:
		return doc.WriteCSV(w, doc.NewSection("", c.flatTable().Block()))
	}
	return (&Run{Finding: c.Finding, Notes: c.Notes, Sections: c.sections()}).Write(w, format)
}

// sections has a table for each measure and target.
func (c *Comparison) sections() []doc.Section {
	axes := c.axes.Without(ByTarget)
	var titles []string
	tables := map[string]*doc.Table{}
	for _, change := range c.Changes {
		a, b := change.cells.Base, change.cells.Other
		source := TargetLabel(a)
		if a.Target != b.Target {
			source = fmt.Sprintf("A on %s, B on %s", a.Target, b.Target)
		}
		title := fmt.Sprintf("%s (%s)", capitalized(change.Measure), source)
		if !slices.Contains(titles, title) {
			titles, tables[title] = append(titles, title), newTable(axes, "A", "B", "change", "95% interval", "verdict")
		}
		size, interval := doc.None, doc.None
		if change.Change != nil {
			size = doc.Change(*change.Change)
		} else if change.missed() != "" {
			size = change.missed()
		}
		if change.Low != nil {
			interval = doc.Change(*change.Low) + " to " + doc.Change(*change.High)
		}
		tables[title].Row(cellRow(axes, a, meanOrShortfall(a, change.measure), meanOrShortfall(b, change.measure), size, interval, string(change.Verdict))...)
	}
	var sections []doc.Section
	for _, title := range titles {
		sections = append(sections, tableSection(title, "", tables[title]))
	}
	return append(sections, doc.NewSection("", doc.Textf(
		"Figures are means. The intervals are widened for %s, so that all hold together at 95%%.", doc.Plural(len(c.Changes), "comparison"))))
}

func (c *Comparison) flatTable() *doc.Table {
	table := newTable(c.axes, "measure", "a", "b", "change", "low", "high", "verdict")
	for _, change := range c.Changes {
		figures := exactOrBlank(change.A, change.B, change.Change, change.Low, change.High)
		table.Row(slices.Concat(axisValues(c.axes, change.cells.Base), []string{change.Measure}, figures, []string{string(change.Verdict)})...)
	}
	return table
}
