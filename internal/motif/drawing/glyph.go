package drawing

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/report"
)

// rowsOf returns each node's layer if all edges lead from one layer to the next, and otherwise nil.
func rowsOf(p motif.Pattern) []int32 {
	g := motif.Graph{Nodes: p.Size()}
	for i := range p.Size() {
		for j := range p.Size() {
			if i != j && p.At(i, j) != 0 {
				g.Edges = append(g.Edges, motif.Edge{From: int32(i), To: int32(j), Colour: 1})
			}
		}
	}
	layers, _ := g.FindLayers()
	return layers
}

// arrange places the nodes in the unit square: in layers from the top down if there are any, and otherwise on a circle.
// Of all their orders it takes the one with the shortest edges.
func arrange(p motif.Pattern) (best []vg.Point) {
	rows, least := rowsOf(p), vg.Length(math.Inf(1))
	var widths [motif.MaxSize]vg.Length
	for _, row := range rows {
		widths[row]++
	}
	for _, order := range combin.Permutations(p.Size(), p.Size()) {
		points := make([]vg.Point, p.Size())
		var filled [motif.MaxSize]vg.Length
		for place, node := range order {
			if rows == nil {
				sin, cos := math.Sincos(2 * math.Pi * float64(place) / float64(p.Size()))
				points[node] = vg.Point{X: vg.Length(1+sin) / 2, Y: vg.Length(1+cos) / 2}
				continue
			}
			row := rows[node]
			points[node] = vg.Point{
				X: 0.5 + (filled[row]-(widths[row]-1)/2)/max(1.4, slices.Max(widths[:])-1),
				Y: 1 - vg.Length(row)/vg.Length(slices.Max(rows)),
			}
			filled[row]++
		}
		var length vg.Length
		for i := range points {
			for j := range i {
				if between := points[i].Sub(points[j]); p.At(i, j)+p.At(j, i) != 0 {
					length += between.Dot(between)
				}
			}
		}
		if length < least-1e-9 {
			best, least = points, length
		}
	}
	return best
}

// ink shows colours 1, 2 and 3 as blue, grey and red, since in a graph of weights they are negative, mild and positive.
func ink(colour int, coloured bool) color.Color {
	palette := []int{7, 1, 8, 2, 3, 4, 5, 6, 9, 10}
	if !coloured {
		colour = 0
	}
	return report.Colour(palette[colour%len(palette)])
}

// draw draws the motif inside box.
func (m Motif) draw(c draw.Canvas, box vg.Rectangle) {
	radius := box.Size().X / 18
	points := arrange(m.Pattern)
	for i, p := range points {
		points[i] = box.Min.Add(vg.Point{X: p.X * box.Size().X, Y: p.Y * box.Size().Y})
	}
	for i, from := range points {
		for j, to := range points {
			colour := m.At(i, j)
			if i == j || colour == 0 {
				continue
			}
			along := to.Sub(from)
			along = along.Scale(radius / vg.Length(math.Sqrt(float64(along.Dot(along)))))
			tip, start := to.Sub(along), from
			if m.At(j, i) != 0 { // each direction draws its half
				start = from.Add(to).Scale(0.5)
			}
			if !m.Undirected {
				base, across := tip.Sub(along.Scale(2.2)), vg.Point{X: -along.Y, Y: along.X}.Scale(0.85)
				c.FillPolygon(ink(colour, m.Coloured), []vg.Point{tip, base.Add(across), base.Sub(across)})
				tip = base
			}
			c.StrokeLines(draw.LineStyle{Color: ink(colour, m.Coloured), Width: radius * 0.45}, []vg.Point{start, tip})
		}
	}
	for i, p := range points {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: ink(m.At(i, i), m.Coloured), Radius: radius, Shape: draw.CircleGlyph{}}, p)
	}
}
