package results

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"allocbench/internal/compare"
	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
	"allocbench/internal/view/tables"
)

// Comparison is a comparison together with its runs.
type Comparison struct {
	*compare.Comparison
	a, b *Run
}

// New compares run b with run a.
func Compare(a, b *Run) (*Comparison, error) {
	c, err := compare.Cells(record.Measured(a.Cells), record.Measured(b.Cells))
	if err != nil {
		return nil, err
	}
	return &Comparison{c, a, b}, nil
}

// unmatched counts the run's measured cells that the other run lacks.
func (c *Comparison) unmatched(run *Run) int { return len(record.Measured(run.Cells)) - len(c.Pairs) }

// Gap says why the comparison could have missed a regression altogether. It is empty if it could not.
func (c *Comparison) Gap() string {
	switch {
	case c.b.Partial:
		return "it stopped early; run it to the end"
	case c.unmatched(c.a) > 0:
		return "it lacks " + doc.Plural(c.unmatched(c.a), "cell") + " that A has; run the same cells"
	case c.Count(compare.TooFewTrials) > 0:
		return "one trial cannot tell a change from chance; run both with --trials 5 or more"
	}
	return ""
}

// Finding counts the verdicts and names the worst change.
func (c *Comparison) Finding() string {
	total := doc.Plural(len(c.Changes), "comparison")
	worse, better, unjudged := c.Count(compare.Worse), c.Count(compare.Better), c.Count(compare.TooFewTrials)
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

// Describe names a change's measure and cell, and gives its size.
func (c *Comparison) Describe(change compare.Change) string {
	text := change.Measure.Name
	if cell := phrase.Label(c.Axes, change.Cells.Base); cell != "" {
		text += " (" + cell + ")"
	}
	text += fmt.Sprintf(", from %s to %s", phrase.Mean(change.Measure, change.Cells.Base), phrase.Mean(change.Measure, change.Cells.Other))
	if change.Change != nil {
		text += " (" + doc.Change(*change.Change) + ")"
	} else if missed(change) != "" {
		text += " (trials " + missed(change) + ")"
	}
	return text
}

// missed counts the trials that gave no value, in A and then in B. It is empty if there were none.
func missed(c compare.Change) string {
	a, b := c.Measure.Of(c.Cells.Base).Missing, c.Measure.Of(c.Cells.Other).Missing
	if a+b == 0 {
		return ""
	}
	return fmt.Sprintf("missed: %d, then %d", a, b)
}

// Write prints the comparison. Benchfmt has no form for one, so it gives the tables as comments.
func (c *Comparison) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		return c.writeJSON(w)
	case CSV:
		table := tables.New(c.Axes, "measure", "a", "b", "change", "low", "high", "verdict")
		for _, change := range c.Changes {
			figures := tables.Unrounded(change.A, change.B, change.Change, change.Low, change.High)
			table.Row(slices.Concat(c.Axes.Of(change.Cells.Base), []string{change.Measure.Name}, figures, []string{string(change.Verdict)})...)
		}
		return doc.WriteCSV(w, doc.NewSection("", table.Block()))
	}
	return (&Run{Finding: c.Finding(), Notes: c.Notes(), Sections: c.sections()}).Write(w, format)
}

func (c *Comparison) writeJSON(w io.Writer) error {
	type named struct {
		Label string `json:"cell"`
		Name  string `json:"measure"`
		compare.Change
	}
	out := struct {
		Format  int      `json:"format"`
		Finding string   `json:"finding"`
		Notes   []string `json:"notes"`
		Changes []named  `json:"changes"`
	}{FormatVersion, c.Finding(), c.Notes(), nil}
	for _, change := range c.Changes {
		out.Changes = append(out.Changes, named{phrase.Label(c.Axes, change.Cells.Base), change.Measure.Name, change})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

// sections has a table for each measure and target.
func (c *Comparison) sections() []doc.Section {
	axes := c.Axes.Without(record.ByTarget)
	var titles []string
	byTitle := map[string]*tables.Table{}
	for _, change := range c.Changes {
		a, b := change.Cells.Base, change.Cells.Other
		source := phrase.TargetLabel(a)
		if a.Target != b.Target {
			source = fmt.Sprintf("A on %s, B on %s", a.Target, b.Target)
		}
		title := fmt.Sprintf("%s (%s)", phrase.Capitalized(change.Measure.Name), source)
		if !slices.Contains(titles, title) {
			titles, byTitle[title] = append(titles, title), tables.New(axes, "A", "B", "change", "95% interval", "verdict")
		}
		size, interval := doc.None, doc.None
		if change.Change != nil {
			size = doc.Change(*change.Change)
		} else if missed(change) != "" {
			size = missed(change)
		}
		if change.Low != nil {
			interval = doc.Change(*change.Low) + " to " + doc.Change(*change.High)
		}
		table := byTitle[title]
		table.Add(a, table.Figure(change.Measure, a), table.Figure(change.Measure, b), size, interval, string(change.Verdict))
	}
	var sections []doc.Section
	for _, title := range titles {
		sections = append(sections, byTitle[title].Section(title, ""))
	}
	return append(sections, doc.NewSection("", doc.Textf(
		"Figures are means. The intervals are widened for %s, so that all hold together at 95%%.", doc.Plural(len(c.Changes), "comparison"))))
}

// WorseBy describes the changes that are clearly worse. This file has moved to internal/view/comparison.
func (c *Comparison) WorseBy(fraction float64) (worse []string) {
	for _, change := range c.Comparison.WorseBy(fraction) {
		worse = append(worse, c.Describe(change))
	}
	return worse
}
