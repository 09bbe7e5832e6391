package plots

import (
	"slices"

	"allocbench/internal/doc"
	"allocbench/results"
)

// firstTrial says which of a run's trials a plot over time shows.
func firstTrial(cells []*results.Cell) string {
	if len(cells) == 0 || cells[0].Containers == 0 {
		return "The first trial."
	}
	return "The first trial, with requests for " + doc.Plural(cells[0].Containers, "container") + "."
}

func timeScale() *scale { return &scale{title: "time since the start", unit: seconds} }

// recorded returns the cells with the largest request, of those whose first trial passes the test.
func recorded(cells []*results.Cell, test func(*results.Trial) bool) []*results.Cell {
	return results.Largest(results.Where(cells, func(c *results.Cell) bool { return test(&c.Trials[0]) }))
}

func anyApp(test func(results.AppTrial) bool) func(*results.Trial) bool {
	return func(t *results.Trial) bool { return slices.ContainsFunc(t.Apps, test) }
}

// eachCell gives every cell a panel with its own time axis, since allocators differ a hundredfold.
func (c *chart) eachCell(cells []*results.Cell, y *scale, fill func(*panel, *results.Trial)) *chart {
	axes := naming(cells)
	for _, cell := range atMost(c, mostPanels, "panels", cells) {
		fill(c.panel(axes.Label(cell), timeScale(), y), &cell.Trials[0])
	}
	return c
}

// overlaid draws one series per cell, with rivals in one panel.
func (c *chart) overlaid(cells []*results.Cell, y *scale, series func(*results.Trial) []results.Point) *chart {
	x, apart, together := timeScale(), facets(cells), rivals(cells)
	var end results.Seconds
	for _, cell := range cells {
		end = max(end, lastChange(series(&cell.Trials[0])))
	}
	for _, group := range atMost(c, mostPanels, "panels", apart.Group(cells)) {
		p := c.panel(apart.Label(group[0]), x, y)
		for _, cell := range group {
			s := layered(cell, group, cells)
			c.key(together.Label(cell), s)
			p.steps(s, series(&cell.Trials[0]), end)
		}
	}
	return c
}

// layered makes the first of a panel's lines the widest, so that it shows where the others cover it.
func layered(cell *results.Cell, panel, all []*results.Cell) style {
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
func lastChange(points []results.Point) results.Seconds {
	if len(points) == 0 {
		return 0
	}
	return points[len(points)-1].At * 1.05
}

// fromZero starts a count at nothing, from the given time.
func fromZero(start results.Seconds, points []results.Point) []results.Point {
	return append([]results.Point{{At: start}}, points...)
}

// colours hands out a style per name, so that a name looks the same in every panel.
type colours map[string]style

func (c colours) of(name string) style {
	if _, known := c[name]; !known {
		c[name] = nth(len(c)).lineOnly()
	}
	return c[name]
}

func grants(cells []*results.Cell) *chart {
	cells = recorded(results.Where(cells, (*results.Cell).IsRequest), anyApp(func(app results.AppTrial) bool { return len(app.Grants) > 0 }))
	if len(results.Varying(cells).Only(results.BySweep)) > 1 {
		return nil // a panel for each square of a heat map would say nothing more
	}
	c := newChart("grants", "Containers granted over time", firstTrial(cells), cells)
	y := &scale{title: "containers granted", whole: true}
	series := func(app results.AppTrial) []results.Point { return fromZero(app.SubmittedAt, app.Grants) }
	if !slices.ContainsFunc(cells, (*results.Cell).IsShared) {
		return c.overlaid(cells, y, func(t *results.Trial) []results.Point { return series(t.Apps[0]) })
	}
	apps := colours{}
	return c.eachCell(cells, y, func(p *panel, t *results.Trial) {
		var end results.Seconds
		for _, app := range t.Apps {
			end = max(end, lastChange(series(app)))
			if app.FullAllocation == nil { // how long it went without is the point
				end = max(end, t.Elapsed)
			}
		}
		for _, app := range sampled(c, 2*len(palette), "applications", t.Apps) {
			c.key(app.Name, apps.of(app.Name))
			p.steps(apps.of(app.Name), series(app), end)
		}
	})
}

func executors(cells []*results.Cell) *chart {
	scales := func(app results.AppTrial) bool { return len(app.Jobs) > 0 && len(app.Wanted) > 0 }
	cells = recorded(results.Where(cells, func(c *results.Cell) bool { return len(c.Published) == 0 }), anyApp(scales))
	c := newChart("executors", "Executors wanted and running", firstTrial(cells), cells)
	apps := colours{}
	return c.eachCell(cells, &scale{title: "executors", whole: true}, func(p *panel, t *results.Trial) {
		shown := slices.DeleteFunc(slices.Clone(t.Apps), func(app results.AppTrial) bool { return !scales(app) })
		for _, app := range atMost(c, len(palette), "applications", shown) {
			s := apps.of(app.Name)
			c.key(app.Name+" running", s)
			c.key(app.Name+" wanted", s.dashed())
			p.steps(s, fromZero(app.SubmittedAt, app.Running), t.Elapsed)
			p.steps(s.dashed(), fromZero(app.SubmittedAt, app.Wanted), t.Elapsed)
		}
	})
}

func utilisation(cells []*results.Cell) *chart {
	cells = results.Where(cells, func(c *results.Cell) bool { return c.IsTrace() || c.IsShared() || c.IsSteady() })
	cells = recorded(cells, func(t *results.Trial) bool { return t.Usage != nil && len(t.Usage.Cluster) > 1 })
	y := &scale{title: "cluster memory in use", unit: share}
	y.see(1)
	return newChart("utilisation", "Utilisation over time", firstTrial(cells), cells).
		overlaid(cells, y, func(t *results.Trial) []results.Point { return t.Usage.Cluster })
}
