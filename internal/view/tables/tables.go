// Package tables lays out a run's cells: as tables to read, as one table for CSV, and in Go's benchmark
// format. It knows no scenario: which tables appear follows from what the records hold.
package tables

import (
	"fmt"

	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
)

// view makes the tables of one target's cells.
type view struct {
	cells    []*record.Cell
	axes     record.Axes // the leading columns
	detailed bool
}

// Sections returns the tables that the cells call for. Detailed adds what only report.html has room for.
func Sections(cells []*record.Cell, detailed bool) []doc.Section {
	var sections []doc.Section
	for _, ofTarget := range (record.Axes{{Kind: record.ByTarget}}).Group(cells) {
		v := view{cells: ofTarget, axes: columnsFor(ofTarget), detailed: detailed}
		for _, section := range v.sections() {
			if len(section.Blocks) > 0 {
				section.Title += " (" + phrase.TargetLabel(ofTarget[0]) + ")"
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
	const mostCells = 32 // past so many cells, a terminal shows only a sweep's own table
	if !v.detailed && len(v.cells) > mostCells && len(v.axes.Only(record.BySweep)) > 0 {
		return []doc.Section{v.sweep()}
	}
	return []doc.Section{
		v.sweep(), v.latency(), v.speedUp(), v.published(), v.stages(), v.applications(), v.jobs(), v.pools(),
		v.steady(), v.trace(), v.queues(), v.contention(), v.cost(),
	}
}

// trialCount is "30 trials", or "4 to 30 trials" where cells differ.
func trialCount(cells []*record.Cell) string {
	fewest, most := len(cells[0].Trials), 0
	for _, c := range cells {
		fewest, most = min(fewest, len(c.Trials)), max(most, len(c.Trials))
	}
	if fewest == most {
		return doc.Plural(most, "trial")
	}
	return fmt.Sprintf("%d to %s", fewest, doc.Plural(most, "trial"))
}

// columnsFor returns the axes on which cells differ, and always the allocator.
func columnsFor(cells []*record.Cell) record.Axes {
	return append(record.Varying(cells).Without(record.ByAllocator), record.AxesOf(cells).Only(record.ByAllocator)...)
}
