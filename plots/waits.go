package plots

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
)

// waits splits each application's wait into the states that it passed through.
func waits(cells []*record.Cell) *chart {
	cells = recorded(record.Where(cells, (*record.Cell).IsRequest), anyApp(func(app record.AppTrial) bool { return len(app.Waits) > 0 }))
	if len(cells) == 0 || len(record.Varying(cells).Only(record.BySweep)) > 0 {
		return nil
	}
	type bar struct {
		name string
		app  record.AppTrial
	}
	var bars []bar
	axes := labelAxes(cells)
	for _, cell := range cells {
		for _, app := range cell.Trials[0].Apps {
			name := phrase.Label(axes, cell)
			if cell.IsShared() {
				name += ": " + app.Name
			}
			bars = append(bars, bar{name, app})
		}
	}
	c := newChart("waits", "Where the wait went", firstTrial(cells)+" Each state's total, in order of first occurrence.", cells)
	bars = sampled(c, mostRows, "applications", bars)
	var names []string
	totals := map[cluster.Cause]record.Seconds{}
	for _, b := range bars {
		names = append(names, b.name)
		for _, wait := range b.app.Waits {
			totals[wait.Cause] += wait.Seconds
		}
	}
	// The longest states get the colours.
	causes := slices.SortedFunc(maps.Keys(totals), func(a, b cluster.Cause) int {
		return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b))
	})
	p, height := c.strips(&scale{title: "time waited", unit: seconds}, names, 1)
	for row, b := range bars {
		var from record.Seconds
		for _, wait := range b.app.Waits {
			label, s := "other states", style{color: faintInk, width: 9}
			if rank := slices.Index(causes, wait.Cause); rank < len(palette) {
				label, s.color = string(wait.Cause), palette[rank]
			}
			c.key(label, s)
			p.bar(s, height(row, 0), float64(from), float64(from+wait.Seconds))
			from += wait.Seconds
		}
	}
	return c
}

func (p *panel) bar(s style, y, from, to float64) {
	p.x.see(to)
	p.add(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		c.SetColor(s.color)
		c.Fill(vg.Rectangle{Min: at(from, y-0.32), Max: at(to, y+0.32)}.Path())
	})
}
