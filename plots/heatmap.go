package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
)

// heatMap draws the headline measure over two swept settings, on one colour scale for all panels.
func heatMap(cells []*record.Cell) *chart {
	swept := record.Varying(cells).Only(record.BySweep)
	if len(swept) < 2 {
		return nil
	}
	measure, down, across := record.Headline(cells), swept[len(swept)-2], swept[len(swept)-1]
	c := newChart("heat-map", "Sweep: mean "+measure.Name, "Darker is higher. A grey tile had trials that never got there.", cells)
	x, column := settingScale(across, cells)
	y, row := settingScale(down, cells)
	shade := measureScale(measure)
	byPanel := labelAxes(cells).Except(down).Except(across)
	for _, group := range atMost(c, mostPanels, "panels", byPanel.Group(cells)) {
		p := c.panel(phrase.Label(byPanel, group[0]), x, y)
		for _, cell := range group {
			sample := measure.Of(cell)
			if !sample.Complete() {
				p.tile(column(cell), row(cell), whyAbsent(cell), func() color.NRGBA { return gridColor })
				continue
			}
			shade.see(sample.Mean())
			p.tile(column(cell), row(cell), phrase.Value(measure, sample.Mean()), func() color.NRGBA { return heat(shade.share(sample.Mean())) })
		}
	}
	if shade.seen {
		for _, part := range []float64{0, 0.25, 0.5, 0.75, 1} {
			value := shade.low + part*(shade.high-shade.low)
			if shade.logarithmic() {
				value = shade.low * math.Pow(shade.high/shade.low, part)
			}
			c.key(phrase.Value(measure, value), style{color: heat(shade.share(value)), width: 10})
		}
	}
	return c
}

// tile fills one square of a heat map and writes on it, if the words fit. The colour is asked for
// only when drawing, once the whole range is known.
func (p *panel) tile(x, y float64, words string, fill func() color.NRGBA) {
	p.add(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		square, background := vg.Rectangle{Min: at(x-0.49, y-0.49), Max: at(x+0.49, y+0.49)}, fill()
		c.SetColor(background)
		c.Fill(square.Path())
		font := textStyle(8.5, ink)
		if font.XAlign = draw.XCenter; color.GrayModel.Convert(background).(color.Gray).Y < 128 {
			font.Color = color.White
		}
		if size := square.Size(); font.Width(words) < size.X && size.Y > 9 {
			c.FillText(font, at(x, y), words)
		}
	})
}
