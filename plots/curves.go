package plots

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/plotter"

	"allocbench/internal/doc"
	"allocbench/results"
)

// rivals are the axes whose values share a panel, because they are there to be compared.
func rivals(cells []*results.Cell) results.Axes {
	return slices.Concat(results.AxesOf(cells).Only(results.ByAllocator), results.Varying(cells).Only(results.ByTarget))
}

// facets are the other axes on which the cells differ: each value gets a panel of its own.
func facets(cells []*results.Cell) results.Axes {
	return results.Varying(cells).Without(results.ByAllocator, results.ByTarget)
}

// naming returns the axes that tell one of the cells from all the others.
func naming(cells []*results.Cell) results.Axes { return append(facets(cells), rivals(cells)...) }

func measureScale(measure results.Measure) *scale {
	s := &scale{title: measure.Name, mayLog: true}
	if measure.IsTime {
		s.unit = seconds
	}
	return s
}

// curve joins the means of a measure, with whiskers over the middle 90% of the trials. A cell in which any
// trial gave no value has no honest mean, so it breaks the curve and gets a note.
func (p *panel) curve(s style, measure results.Measure, cells []*results.Cell, x func(*results.Cell) float64) {
	var points plotter.XYs
	for _, c := range slices.SortedStableFunc(slices.Values(cells), func(a, b *results.Cell) int { return cmp.Compare(x(a), x(b)) }) {
		sample := measure.Of(c)
		if sample.Complete() {
			points = append(points, plotter.XY{X: x(c), Y: sample.Mean()})
			p.whisker(s, x(c), sample.Percentile(5), sample.Percentile(95))
			continue
		}
		p.series(s, points...)
		points = nil
		p.absent(x(c), whyAbsent(c), s.color)
	}
	p.series(s, points...)
}

func whyAbsent(c *results.Cell) string {
	if c.Granted < c.Requested {
		return c.Shortfall()
	}
	return "unfinished"
}

const curveNote = "Points are means, and whiskers run from the 5th to the 95th percentile of the trials."

func requested(c *results.Cell) float64 { return float64(c.Requested) }

// drawSeries draws the cells of one series in their panel.
type drawSeries func(*panel, style, []*results.Cell)

// eachSeries makes a panel for each group of cells that agree on apart, and in it a series for each rival.
func (c *chart) eachSeries(cells []*results.Cell, apart results.Axes, x, y *scale, draw drawSeries) *chart {
	together := rivals(cells)
	for _, group := range atMost(c, mostPanels, "panels", apart.Group(cells)) {
		p := c.panel(apart.Label(group[0]), x, y)
		for _, series := range together.Group(group) {
			s := styleOf(series[0], cells)
			c.key(together.Label(series[0]), s)
			draw(p, s, series)
		}
	}
	return c
}

// againstContainers has the size of the request as its x axis.
func (c *chart) againstContainers(cells []*results.Cell, y *scale, draw drawSeries) *chart {
	x := &scale{title: "containers requested", whole: true}
	for _, cell := range cells {
		x.stops = append(x.stops, requested(cell))
	}
	slices.Sort(x.stops)
	x.stops = slices.Compact(x.stops)
	c.eachSeries(cells, facets(cells).Without(results.ByContainers), x, y, draw)
	x.mayLog = y.logarithmic() // so that a steady rate is a straight line either way
	return c
}

func fullAllocation(cells []*results.Cell) *chart {
	cells = results.Where(cells, (*results.Cell).IsRequest)
	varying := results.Varying(cells)
	if !slices.ContainsFunc(cells, (*results.Cell).EverFull) || len(varying.Only(results.BySweep)) > 0 ||
		len(varying.Only(results.ByContainers, results.ByTarget)) == 0 {
		return nil
	}
	c := newChart("full-allocation", "Time to full allocation against containers", curveNote, cells)
	return c.againstContainers(cells, measureScale(results.FullAllocationTime), func(p *panel, s style, series []*results.Cell) {
		p.curve(s, results.FullAllocationTime, series, requested)
	})
}

func published(cells []*results.Cell) *chart {
	cells = results.Where(cells, func(c *results.Cell) bool { return len(c.Published) > 0 && c.Target == cells[0].Target })
	if len(cells) == 0 {
		return nil
	}
	c := newChart("published", "Runtime against published figures",
		"Lines are this run and crosses the published means: "+results.PublishedErrors(cells).String()+".", cells)
	return c.againstContainers(cells, &scale{title: "runtime", unit: seconds}, func(p *panel, s style, series []*results.Cell) {
		p.curve(s, results.RuntimeTime, series, requested)
		marker := style{color: s.color, shape: cross{}, radius: 4}
		c.key(series[0].Allocator+", published", marker)
		for _, cell := range series {
			for _, figure := range cell.Published {
				p.series(marker, plotter.XY{X: requested(cell), Y: float64(figure.Runtime)})
			}
		}
	})
}

// settingScale spaces a swept setting's values evenly, in the order given.
func settingScale(axis results.Axis, cells []*results.Cell) (*scale, func(*results.Cell) float64) {
	values := axis.Values(cells)
	s := &scale{title: doc.Shorten(axis.Name, 36)}
	for _, value := range values {
		s.names = append(s.names, doc.Shorten(value, 14))
	}
	return s, func(c *results.Cell) float64 { return float64(slices.Index(values, axis.Value(c))) }
}

// sweep draws the headline measure against a single swept setting.
func sweep(cells []*results.Cell) *chart {
	swept := results.Varying(cells).Only(results.BySweep)
	if len(swept) != 1 {
		return nil
	}
	measure := results.Headline(cells)
	c := newChart("sweep", "Sweep of "+swept[0].Key, curveNote, cells)
	x, position := settingScale(swept[0], cells)
	return c.eachSeries(cells, facets(cells).Except(swept[0]), x, measureScale(measure), func(p *panel, s style, series []*results.Cell) {
		p.curve(s, measure, series, position)
	})
}
