package tables

import (
	"fmt"
	"slices"

	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
)

// applications has a table of counts, unless every application simply got what it asked for, and
// one of times.
func (v view) applications() doc.Section {
	if !slices.ContainsFunc(v.cells, (*record.Cell).IsShared) {
		return doc.Section{}
	}
	cells := record.Where(v.cells, func(c *record.Cell) bool { return len(c.Apps) > 0 && !c.IsSteady() })
	section := doc.NewSection("Applications")
	if record.AnyApp(cells, func(app *record.AppTrial) bool { return app.Granted != app.Requested || app.Killed+app.Surplus > 0 }) {
		section.Add(doc.Text("Granted includes replacements for killed containers. Held is what it had at its end."),
			v.appCounts(cells).WithoutBlankColumns().Block())
	}
	var remarks phrase.Remarks
	for _, c := range record.Where(cells, (*record.Cell).IsShared) {
		if _, alike := c.TypicalTrial(); alike < len(c.Trials) {
			remarks.Add(c, fmt.Sprintf("The counts are those of %d of %d trials; the rest ended otherwise.", alike, len(c.Trials)))
		}
		remarks.AddApps(c)
	}
	times := v.appTimes(cells)
	section.Add(times.Section("", "Means. The first ask and runtime count from submission, and grants from the first ask.",
		times.leftOut(), doc.List(remarks.List(v.cells)...)).Blocks...)
	return section
}

func (v view) appCounts(cells []*record.Cell) *Table {
	severalQueues := record.AnyApp(cells, func(app *record.AppTrial) bool { return app.Queue != cells[0].Apps[0].Queue })
	table := New(v.axes, "app", "queue", "requested", "granted", "held", "killed", "surplus", "limited by")
	for _, c := range cells {
		for i, app := range fit(table, v.detailed, c.Apps) {
			if !severalQueues {
				app.Queue = ""
			}
			table.addNth(i, c, app.Name, app.Queue, doc.Count(app.Requested), doc.Count(app.Granted), doc.Count(app.Held),
				unlessZero(app.Killed, doc.Count), unlessZero(app.Surplus, doc.Count), causeText(app.LimitedBy))
		}
	}
	return table
}

// appTimes leaves out the columns that would say nothing.
func (v view) appTimes(cells []*record.Cell) *Table {
	header, timings := []string{"app"}, []record.Timing{}
	column := func(name string, timing record.Timing, useful func(*record.AppTrial) bool) {
		if record.AnyApp(cells, useful) {
			header, timings = append(header, name), append(timings, timing)
		}
	}
	column("first ask", record.FirstAsk, func(app *record.AppTrial) bool {
		return app.AskedAt == nil || *record.FirstAsk(app) > record.Noticeable
	})
	column("first grant", record.FirstGrant, func(*record.AppTrial) bool { return true })
	column("full allocation", record.FullAllocation, func(app *record.AppTrial) bool { return app.FullAllocation != nil })
	column("runtime", record.Runtime, func(app *record.AppTrial) bool { return app.Runtime != nil })
	table := New(v.axes, header...)
	for _, c := range cells {
		for i, app := range fit(table, v.detailed, c.Apps) {
			row := []string{app.Name}
			for _, timing := range timings {
				row = append(row, table.meanTime(c, c.AppTimes(i, timing)))
			}
			table.addNth(i, c, row...)
		}
	}
	return table
}
