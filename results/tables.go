package results

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"allocbench/internal/doc"
)

// AllTables returns the sections that the cells call for, with the detail that only report.html has room for.
func (r *Run) AllTables() []doc.Section { return r.tables(true) }

// view is one target's cells on their way into tables.
type view struct {
	cells    []*Cell
	axes     Axes // the leading columns
	detailed bool
}

func (r *Run) tables(detailed bool) []doc.Section {
	cells := r.Measured()
	var sections []doc.Section
	for _, ofTarget := range (Axes{{Kind: ByTarget}}).Group(cells) {
		v := view{cells: ofTarget, axes: columnsFor(ofTarget), detailed: detailed}
		for _, section := range v.sections() {
			if len(section.Blocks) > 0 {
				section.Title += " (" + TargetLabel(ofTarget[0]) + ")"
				sections = append(sections, section)
			}
		}
	}
	if section := againstHadoop(cells); len(section.Blocks) > 0 {
		sections = append(sections, section)
	}
	return sections
}

// sections returns every table of the view. Those that the cells do not call for are empty.
func (v view) sections() []doc.Section {
	const crowded = 32 // past so many cells, a terminal shows only a sweep's own table
	if !v.detailed && len(v.cells) > crowded && len(v.axes.Only(BySweep)) > 0 {
		return []doc.Section{v.sweep()}
	}
	return []doc.Section{
		v.sweep(), v.latency(), v.speedUp(), v.published(), v.stages(), v.applications(), v.jobs(), v.pools(),
		v.steady(), v.trace(), v.queues(), v.contention(), v.cost(),
	}
}

// TargetLabel says where a cell's figures come from and what they mean.
func TargetLabel(c *Cell) string {
	return strings.TrimSpace(string(c.Target)+" "+c.Hadoop) + ": " + meaning(c.Target)
}

// columnsFor returns the axes on which cells differ, and always the allocator.
func columnsFor(cells []*Cell) Axes {
	return append(Varying(cells).Without(ByAllocator), AxesOf(cells).Only(ByAllocator)...)
}

// rowLimit is how many rows of applications, jobs or queues one cell may add to a table.
func (v view) rowLimit() int {
	if v.detailed {
		return 250
	}
	return 20
}

// continued is row number i of a cell's rows: only the first repeats the cell's name.
func (v view) continued(i int, c *Cell, rest ...string) []string {
	if i == 0 {
		return cellRow(v.axes, c, rest...)
	}
	return append(make([]string, len(v.axes)), rest...)
}

// leftOut says how many rows rowLimit kept from a table.
func leftOut(rows int) doc.Block {
	if rows == 0 {
		return doc.Block{}
	}
	return doc.Textf("%s left out; %s has them all.", doc.Plural(rows, "more row"), FileName)
}

// tableSection puts a table under its explanation. It is empty if the table has no rows.
func tableSection(title, explanation string, table *doc.Table, after ...doc.Block) doc.Section {
	if len(table.Rows) == 0 {
		return doc.Section{}
	}
	section := doc.NewSection(title, doc.Text(explanation), table.WithoutBlankColumns().Block())
	if slices.ContainsFunc(table.Rows, hasIncomplete) {
		section.Add(doc.Text(incompleteNote))
	}
	section.Add(after...)
	return section
}

func hasIncomplete(row []string) bool { return slices.ContainsFunc(row, incompleteFigure.MatchString) }

// incompleteFigure matches a mean that leaves out some trials.
var incompleteFigure = regexp.MustCompile(`^[0-9.,]+( [mµ]?s)?` + regexp.QuoteMeta(incompleteMark) + `$`)

// trialCount is "30 trials", or "4 to 30 trials" where cells differ.
func trialCount(cells []*Cell) string {
	fewest, most := len(cells[0].Trials), 0
	for _, c := range cells {
		fewest, most = min(fewest, len(c.Trials)), max(most, len(c.Trials))
	}
	if fewest == most {
		return doc.Plural(most, "trial")
	}
	return fmt.Sprintf("%d to %s", fewest, doc.Plural(most, "trial"))
}

func timeOr(s *Seconds, otherwise string) string {
	if s == nil {
		return otherwise
	}
	return doc.Duration(*s)
}

// unlessZero leaves a cell blank for zero, so that a column of zeros disappears.
func unlessZero[N int | int64 | float64](value N, format func(N) string) string {
	if value == 0 {
		return ""
	}
	return format(value)
}

// amount writes a mean of counts: whole if it is whole.
func amount(mean float64) string {
	if mean == float64(int64(mean)) {
		return doc.Count(int64(mean))
	}
	return doc.Number(mean)
}

func twoDecimals(value float64) string { return fmt.Sprintf("%.2f", value) }

func factor(ratio float64) string { return doc.Number(ratio) + "x" }

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
