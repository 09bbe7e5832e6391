package plots

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"allocbench/internal/record"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

var (
	ink       = rgb(0x1f2328)
	mutedInk  = rgb(0x59636e)
	faintInk  = rgb(0xb4bbc3)
	gridColor = rgb(0xdde1e6)
	bandColor = rgb(0xf4f6f8)

	// palette is Okabe and Ito's, which stays distinct under every common colour blindness. Its yellow,
	// too pale on white, is left out.
	palette = []color.NRGBA{rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x222222)}
	dashes  = [][]vg.Length{nil, {5, 3}, {1.5, 2.5}}
	shapes  = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}}
	hollow  = []draw.GlyphDrawer{outline(16), outline(4), outline(3)}
)

// style is how one series looks. It has a line if width is set, and a marker if shape is.
type style struct {
	color  color.NRGBA
	width  vg.Length
	dashes []vg.Length
	shape  draw.GlyphDrawer
	radius vg.Length
}

// nth returns the style of series number i. Shape changes with colour, so that print tells them apart too.
func nth(i int) style {
	return style{
		color: palette[i%len(palette)], width: 1.6, dashes: dashes[i/len(palette)%len(dashes)],
		shape: shapes[i%len(shapes)], radius: 2.8,
	}
}

// styleOf gives an allocator the same colour in every figure. A target other than the first is dashed
// and hollow.
func styleOf(c *record.Cell, all []*record.Cell) style {
	i := slices.Index(append([]string{record.Sync, record.Async}, otherAllocators(all)...), c.Allocator)
	s := nth(i)
	if target := slices.Index(record.Axis{Kind: record.ByTarget}.Values(all), string(c.Target)); target > 0 {
		s.dashes, s.shape, s.radius = dashes[target%len(dashes)], hollow[i%len(hollow)], 5
	}
	return s
}

func otherAllocators(all []*record.Cell) []string {
	return record.Axis{Kind: record.ByAllocator}.Values(record.Where(all, func(c *record.Cell) bool {
		return c.Allocator != record.Sync && c.Allocator != record.Async
	}))
}

func (s style) lineOnly() style   { s.shape = nil; return s }
func (s style) markerOnly() style { s.width = 0; return s }
func (s style) dashed() style     { s.width, s.dashes = 1.1, dashes[1]; return s }
func (s style) faded() style      { s.color.A, s.radius = 0x78, 0.7*s.radius; return s }

func (s style) line() draw.LineStyle {
	return draw.LineStyle{Color: s.color, Width: s.width, Dashes: s.dashes}
}

func (s style) glyph() draw.GlyphStyle {
	return draw.GlyphStyle{Color: s.color, Radius: s.radius, Shape: s.shape}
}

// outline is a regular polygon of so many sides. gonum's hollow glyphs are too thin to see beside a line.
type outline int

func (sides outline) DrawGlyph(c *draw.Canvas, glyph draw.GlyphStyle, at vg.Point) {
	var corners []vg.Point
	for i := range sides + 1 {
		sin, cos := math.Sincos(math.Pi * float64(2*i+1) / float64(sides))
		corners = append(corners, at.Add(vg.Point{X: vg.Length(sin), Y: -vg.Length(cos)}.Scale(glyph.Radius)))
	}
	c.StrokeLines(draw.LineStyle{Color: glyph.Color, Width: 1}, corners)
}

// cross is draw.CrossGlyph with strokes thick enough to stand out on a line.
type cross struct{}

func (cross) DrawGlyph(c *draw.Canvas, glyph draw.GlyphStyle, at vg.Point) {
	stroke, r := draw.LineStyle{Color: glyph.Color, Width: 1.2}, glyph.Radius
	c.StrokeLine2(stroke, at.X-r, at.Y-r, at.X+r, at.Y+r)
	c.StrokeLine2(stroke, at.X-r, at.Y+r, at.X+r, at.Y-r)
}

func textStyle(size vg.Length, ink color.Color) text.Style {
	return text.Style{
		Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		YAlign: draw.YCenter, Handler: plot.DefaultTextHandler,
	}
}

// heat maps 0 to 1 onto a scale from pale to dark, which reads the same without colour vision.
func heat(share float64) color.NRGBA {
	stops := []color.NRGBA{rgb(0xfbf7d5), rgb(0xa6dbb8), rgb(0x41a9c0), rgb(0x2360a5), rgb(0x14245e)}
	at := min(max(share, 0), 1) * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	mix := func(a, b uint8) uint8 {
		return uint8(math.Round(float64(a) + (float64(b)-float64(a))*(at-float64(i))))
	}
	from, to := stops[i], stops[i+1]
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 0xff}
}
