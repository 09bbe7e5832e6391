package plots

import (
	"slices"

	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
)

// firstTrial says which of a run's trials a plot over time shows.
func firstTrial(cells []*record.Cell) string {
	if len(cells) == 0 || cells[0].Containers == 0 {
		return "The first trial."
	}
	return "The first trial, with requests for " + doc.Plural(cells[0].Containers, "container") + "."
}

func timeScale() *scale { return &scale{title: "time since the start", unit: seconds} }

// recorded returns the cells with the largest request, of those whose first trial passes the test.
func recorded(cells []*record.Cell, test func(*record.Trial) bool) []*record.Cell {
	return record.Largest(record.Where(cells, func(c *record.Cell) bool { return test(&c.Trials[0]) }))
}

func anyApp(test func(record.AppTrial) bool) func(*record.Trial) bool {
	return func(t *record.Trial) bool { return slices.ContainsFunc(t.Apps, test) }
}

// eachCell gives every cell a panel with its own time axis, since allocators differ a hundredfold.
func (c *chart) eachCell(cells []*record.Cell, y *scale, fill func(*panel, *record.Trial)) *chart {
	axes := labelAxes(cells)
	for _, cell := range atMost(c, mostPanels, "panels", cells) {
		fill(c.panel(phrase.Label(axes, cell), timeScale(), y), &cell.Trials[0])
	}
	return c
}

// overlaid draws one series per cell, with allocators and targets in one panel.
func (c *chart) overlaid(cells []*record.Cell, y *scale, series func(*record.Trial) []record.Point) *chart {
	x, byPanel, bySeries := timeScale(), panelAxes(cells), seriesAxes(cells)
	var end record.Seconds
	for _, cell := range cells {
		end = max(end, lastChange(series(&cell.Trials[0])))
	}
	for _, group := range atMost(c, mostPanels, "panels", byPanel.Group(cells)) {
		p := c.panel(phrase.Label(byPanel, group[0]), x, y)
		for _, cell := range group {
			s := overlayStyle(cell, group, cells)
			c.key(phrase.Label(bySeries, cell), s)
			p.steps(s, series(&cell.Trials[0]), end)
		}
	}
	return c
}

// overlayStyle makes the first of a panel's lines the widest, so that it shows where the others cover it.
func overlayStyle(cell *record.Cell, panel, all []*record.Cell) style {
	s := styleOf(cell, all).lineOnly()
	if len(panel) > 1 {
		s.width = 1.2
		if cell == panel[0] {
			s.width = 2.2
		}
	}
	return s
}

// lastChange is where a plot can stop: a little after the last point, to show the value that holds.
func lastChange(points []record.Point) record.Seconds {
	if len(points) == 0 {
		return 0
	}
	return points[len(points)-1].At * 1.05
}

// fromZero starts a count at nothing, from the given time.
func fromZero(start record.Seconds, points []record.Point) []record.Point {
	return append([]record.Point{{At: start}}, points...)
}

// stylesByName holds a style for each name, so that a name looks the same in every panel.
type stylesByName map[string]style

func (c stylesByName) of(name string) style {
	if _, known := c[name]; !known {
		c[name] = nth(len(c)).lineOnly()
	}
	return c[name]
}

func grants(cells []*record.Cell) *chart {
	cells = recorded(record.Where(cells, (*record.Cell).IsRequest), anyApp(func(app record.AppTrial) bool { return len(app.Grants) > 0 }))
	if len(record.Varying(cells).Only(record.BySweep)) > 1 {
		return nil // a panel for each square of a heat map would say nothing more
	}
	c := newChart("grants", "Containers granted over time", firstTrial(cells), cells)
	y := &scale{title: "containers granted", whole: true}
	series := func(app record.AppTrial) []record.Point { return fromZero(app.SubmittedAt, app.Grants) }
	if !slices.ContainsFunc(cells, (*record.Cell).IsShared) {
		return c.overlaid(cells, y, func(t *record.Trial) []record.Point { return series(t.Apps[0]) })
	}
	apps := stylesByName{}
	return c.eachCell(cells, y, func(p *panel, t *record.Trial) {
		var end record.Seconds
		for _, app := range t.Apps {
			end = max(end, lastChange(series(app)))
			if app.FullAllocation == nil { // show how long it went without
				end = max(end, t.Elapsed)
			}
		}
		for _, app := range sampled(c, 2*len(palette), "applications", t.Apps) {
			c.key(app.Name, apps.of(app.Name))
			p.steps(apps.of(app.Name), series(app), end)
		}
	})
}

func executors(cells []*record.Cell) *chart {
	scales := func(app record.AppTrial) bool { return len(app.Jobs) > 0 && len(app.Wanted) > 0 }
	cells = recorded(record.Where(cells, func(c *record.Cell) bool { return len(c.Published) == 0 }), anyApp(scales))
	c := newChart("executors", "Executors wanted and running", firstTrial(cells), cells)
	apps := stylesByName{}
	return c.eachCell(cells, &scale{title: "executors", whole: true}, func(p *panel, t *record.Trial) {
		shown := slices.DeleteFunc(slices.Clone(t.Apps), func(app record.AppTrial) bool { return !scales(app) })
		for _, app := range atMost(c, len(palette), "applications", shown) {
			s := apps.of(app.Name)
			c.key(app.Name+" running", s)
			c.key(app.Name+" wanted", s.dashed())
			p.steps(s, fromZero(app.SubmittedAt, app.Running), t.Elapsed)
			p.steps(s.dashed(), fromZero(app.SubmittedAt, app.Wanted), t.Elapsed)
		}
	})
}

func utilisation(cells []*record.Cell) *chart {
	cells = record.Where(cells, func(c *record.Cell) bool { return c.IsTrace() || c.IsShared() || c.IsSteady() })
	cells = recorded(cells, func(t *record.Trial) bool { return t.Usage != nil && len(t.Usage.Cluster) > 1 })
	y := &scale{title: "cluster memory in use", unit: share}
	y.see(1)
	return newChart("utilisation", "Utilisation over time", firstTrial(cells), cells).
		overlaid(cells, y, func(t *record.Trial) []record.Point { return t.Usage.Cluster })
}
