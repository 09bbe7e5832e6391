package results

import (
	"fmt"
	"slices"

	"allocbench/internal/doc"
)

// applications has a table of counts, unless every application simply got what it asked for, and
// one of times.
func (v view) applications() doc.Section {
	if !slices.ContainsFunc(v.cells, (*Cell).IsShared) {
		return doc.Section{}
	}
	cells := Where(v.cells, (*Cell).IsRequest)
	section := doc.NewSection("Applications")
	if AnyApp(cells, func(app *AppTrial) bool { return app.Granted != app.Requested || app.Killed > 0 }) {
		section.Add(doc.Text("Granted includes replacements for killed containers. Held is what it had at its end."),
			v.appCounts(cells).WithoutBlankColumns().Block())
	}
	var remarks remarks
	omitted := 0
	for _, c := range Where(cells, (*Cell).IsShared) {
		omitted += len(c.Apps) - len(v.shownApps(c))
		if _, alike := c.TypicalTrial(); alike < len(c.Trials) {
			remarks.add(c, fmt.Sprintf("The counts are those of %d of %d trials; the rest ended otherwise.", alike, len(c.Trials)))
		}
		remarks.addApps(c)
	}
	section.Add(tableSection("", "Means. The first ask and runtime count from submission, and grants from the first ask.",
		v.appTimes(cells), leftOut(omitted), doc.List(remarks.list(v.cells)...)).Blocks...)
	return section
}

func (v view) shownApps(c *Cell) []AppSummary { return c.Apps[:min(len(c.Apps), v.rowLimit())] }

func (v view) appCounts(cells []*Cell) *doc.Table {
	severalQueues := AnyApp(cells, func(app *AppTrial) bool { return app.Queue != cells[0].Apps[0].Queue })
	table := newTable(v.axes, "app", "queue", "requested", "granted", "held", "killed", "limited by")
	for _, c := range cells {
		for i, app := range v.shownApps(c) {
			if !severalQueues {
				app.Queue = ""
			}
			table.Row(v.continued(i, c, app.Name, app.Queue, doc.Count(app.Requested), doc.Count(app.Granted), doc.Count(app.Held),
				unlessZero(app.Killed, doc.Count), causeText(app.LimitedBy))...)
		}
	}
	return table
}

// appTimes leaves out the columns that would say nothing.
func (v view) appTimes(cells []*Cell) *doc.Table {
	header, timings := []string{"app"}, []Timing{}
	column := func(name string, timing Timing, telling func(*AppTrial) bool) {
		if AnyApp(cells, telling) {
			header, timings = append(header, name), append(timings, timing)
		}
	}
	column("first ask", firstAsk, func(app *AppTrial) bool { return app.AskedAt == nil || *firstAsk(app) > noticeable })
	column("first grant", FirstGrant, func(*AppTrial) bool { return true })
	column("full allocation", FullAllocation, func(app *AppTrial) bool { return app.FullAllocation != nil })
	column("runtime", Runtime, func(app *AppTrial) bool { return app.Runtime != nil })
	table := newTable(v.axes, header...)
	for _, c := range cells {
		for i, app := range v.shownApps(c) {
			row := v.continued(i, c, app.Name)
			for _, timing := range timings {
				row = append(row, meanTime(c, c.AppTimes(i, timing)))
			}
			table.Row(row...)
		}
	}
	return table
}

// noticeable is the shortest delay before an application starts that is worth a mention.
const noticeable Seconds = 1

// firstAsk counts from submission, so it covers activation and the master's start.
func firstAsk(app *AppTrial) *Seconds {
	if app.AskedAt == nil {
		return nil
	}
	return new(*app.AskedAt - app.SubmittedAt)
}
