package plots

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/plotter"

	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
)

// seriesAxes are the axes whose values are compared within a panel: allocator and target.
func seriesAxes(cells []*record.Cell) record.Axes {
	return slices.Concat(record.AxesOf(cells).Only(record.ByAllocator), record.Varying(cells).Only(record.ByTarget))
}

// panelAxes are the other axes on which the cells differ: each value gets a panel of its own.
func panelAxes(cells []*record.Cell) record.Axes {
	return record.Varying(cells).Without(record.ByAllocator, record.ByTarget)
}

// labelAxes returns the axes that tell one of the cells from all the others.
func labelAxes(cells []*record.Cell) record.Axes {
	return append(panelAxes(cells), seriesAxes(cells)...)
}

func measureScale(measure record.Measure) *scale {
	s := &scale{title: measure.Name, allowLog: true}
	if measure.IsTime {
		s.unit = seconds
	}
	return s
}

// curve joins the means of a measure, with whiskers over the middle 90% of the trials. A cell in which any
// trial gave no value has no true mean, so it breaks the curve and gets a note.
func (p *panel) curve(s style, measure record.Measure, cells []*record.Cell, x func(*record.Cell) float64) {
	var points plotter.XYs
	for _, c := range slices.SortedStableFunc(slices.Values(cells), func(a, b *record.Cell) int { return cmp.Compare(x(a), x(b)) }) {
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

func whyAbsent(c *record.Cell) string {
	if c.Granted < c.Requested {
		return phrase.Shortfall(c)
	}
	return "unfinished"
}

const curveNote = "Points are means, and whiskers run from the 5th to the 95th percentile of the trials."

func requested(c *record.Cell) float64 { return float64(c.Requested) }

// drawSeries draws the cells of one series in their panel.
type drawSeries func(*panel, style, []*record.Cell)

// eachSeries makes a panel for each group of cells that agree on byPanel, and in it a series for each
// allocator and target.
func (c *chart) eachSeries(cells []*record.Cell, byPanel record.Axes, x, y *scale, draw drawSeries) *chart {
	bySeries := seriesAxes(cells)
	for _, group := range atMost(c, mostPanels, "panels", byPanel.Group(cells)) {
		p := c.panel(phrase.Label(byPanel, group[0]), x, y)
		for _, series := range bySeries.Group(group) {
			s := styleOf(series[0], cells)
			c.key(phrase.Label(bySeries, series[0]), s)
			draw(p, s, series)
		}
	}
	return c
}

// againstContainers has the size of the request as its x axis.
func (c *chart) againstContainers(cells []*record.Cell, y *scale, draw drawSeries) *chart {
	x := &scale{title: "containers requested", whole: true}
	for _, cell := range cells {
		x.stops = append(x.stops, requested(cell))
	}
	slices.Sort(x.stops)
	x.stops = slices.Compact(x.stops)
	c.eachSeries(cells, panelAxes(cells).Without(record.ByContainers), x, y, draw)
	x.allowLog = y.logarithmic() // so that a steady rate is a straight line either way
	return c
}

func fullAllocation(cells []*record.Cell) *chart {
	cells = record.Where(cells, (*record.Cell).IsRequest)
	varying := record.Varying(cells)
	if !slices.ContainsFunc(cells, (*record.Cell).EverFull) || len(varying.Only(record.BySweep)) > 0 ||
		len(varying.Only(record.ByContainers, record.ByTarget)) == 0 {
		return nil
	}
	c := newChart("full-allocation", "Time to full allocation against containers", curveNote, cells)
	return c.againstContainers(cells, measureScale(record.FullAllocationTime), func(p *panel, s style, series []*record.Cell) {
		p.curve(s, record.FullAllocationTime, series, requested)
	})
}

func published(cells []*record.Cell) *chart {
	cells = record.Where(cells, func(c *record.Cell) bool { return len(c.Published) > 0 && c.Target == cells[0].Target })
	if len(cells) == 0 {
		return nil
	}
	c := newChart("published", "Runtime against published figures",
		"Lines are this run and crosses the published means: "+phrase.Errors(record.PublishedErrors(cells))+".", cells)
	return c.againstContainers(cells, &scale{title: "runtime", unit: seconds}, func(p *panel, s style, series []*record.Cell) {
		p.curve(s, record.RuntimeTime, series, requested)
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
func settingScale(axis record.Axis, cells []*record.Cell) (*scale, func(*record.Cell) float64) {
	values := axis.Values(cells)
	s := &scale{title: doc.Shorten(axis.Name, 36)}
	for _, value := range values {
		s.names = append(s.names, doc.Shorten(value, 14))
	}
	return s, func(c *record.Cell) float64 { return float64(slices.Index(values, axis.Value(c))) }
}

// sweep draws the headline measure against a single swept setting.
func sweep(cells []*record.Cell) *chart {
	swept := record.Varying(cells).Only(record.BySweep)
	if len(swept) != 1 {
		return nil
	}
	measure := record.Headline(cells)
	c := newChart("sweep", "Sweep of "+swept[0].Key, curveNote, cells)
	x, position := settingScale(swept[0], cells)
	return c.eachSeries(cells, panelAxes(cells).Except(swept[0]), x, measureScale(measure), func(p *panel, s style, series []*record.Cell) {
		p.curve(s, measure, series, position)
	})
}
