package place

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/connectome/connectome/internal/kernel"
)

// Barrier is an opaque segment without thickness.
type Barrier struct{ From, To r2.Vec }

// Arena is a walled rectangle with its origin at the bottom left.
type Arena struct {
	Width, Height float64
	Barriers      []Barrier
}

// Grid returns the centres of side x side equal cells, row by row from the bottom.
func (a Arena) Grid(side int) []r2.Vec {
	points := make([]r2.Vec, side*side)
	for i := range points {
		points[i] = r2.Vec{X: (float64(i%side) + 0.5) * a.Width / float64(side), Y: (float64(i/side) + 0.5) * a.Height / float64(side)}
	}
	return points
}

// Scatter returns n uniform positions.
func (a Arena) Scatter(n int, random *rand.Rand) []r2.Vec {
	points := make([]r2.Vec, n)
	for i := range points {
		points[i] = r2.Vec{X: a.Width * random.Float64(), Y: a.Height * random.Float64()}
	}
	return points
}

// Contains reports whether p is inside the walls or on one.
func (a Arena) Contains(p r2.Vec) bool {
	return p.X >= 0 && p.X <= a.Width && p.Y >= 0 && p.Y <= a.Height
}

// allows reports whether a straight step stays in the arena and crosses no barrier.
func (a Arena) allows(from, to r2.Vec) bool {
	separates := func(start, end, p, q r2.Vec) bool {
		along := r2.Sub(end, start)
		return r2.Cross(along, r2.Sub(p, start))*r2.Cross(along, r2.Sub(q, start)) <= 0
	}
	for _, b := range a.Barriers {
		if separates(b.From, b.To, from, to) && separates(from, to, b.From, b.To) {
			return false
		}
	}
	return a.Contains(to)
}

func heading(bearing float64) r2.Vec { return r2.Vec{X: math.Sin(bearing), Y: math.Cos(bearing)} }

// A view holds what the rays of one bearing can meet.
type view struct {
	obstacles []kernel.Obstacle
	farthest  float32
}

func (a Arena) view(bearing float64) view {
	direction := heading(bearing)
	v := view{farthest: float32(math.Hypot(a.Width, a.Height))}
	// Grid points often look exactly at a barrier's end. The margin makes that a hit, whatever the rounding.
	margin := 1e-6 * max(a.Width, a.Height)
	add := func(b Barrier) {
		along := r2.Sub(b.To, b.From)
		slant := r2.Cross(direction, along)
		if math.Abs(slant) <= 1e-9*r2.Norm(along) { // seen edge-on
			return
		}
		from, to := r2.Cross(direction, b.From), r2.Cross(direction, b.To)
		v.obstacles = append(v.obstacles, kernel.Obstacle{
			AcrossX: float32(-direction.Y), AcrossY: float32(direction.X),
			Low: float32(min(from, to) - margin), High: float32(max(from, to) + margin),
			SlopeX: float32(-along.Y / slant), SlopeY: float32(along.X / slant), X: float32(b.From.X), Y: float32(b.From.Y),
		})
	}
	var ahead r2.Vec // the corner between the two walls that these rays approach
	if direction.X > 0 {
		ahead.X = a.Width
	}
	if direction.Y > 0 {
		ahead.Y = a.Height
	}
	add(Barrier{ahead, r2.Vec{X: a.Width - ahead.X, Y: ahead.Y}})
	add(Barrier{ahead, r2.Vec{X: ahead.X, Y: a.Height - ahead.Y}})
	for _, b := range a.Barriers {
		add(b)
	}
	return v
}

// cast sets lengths[i] to the distance from (x[i], y[i]) to the nearest wall or barrier.
func (v view) cast(lengths, x, y []float32) {
	lengths[0] = v.farthest
	for filled := 1; filled < len(lengths); { // by doubling, since copy is vectorised and a plain loop is not
		filled += copy(lengths[filled:], lengths[:filled])
	}
	for _, o := range v.obstacles {
		kernel.ShortenRays(lengths, x, y, o)
	}
}

// PaperSide is the side of the paper's square arena.
const PaperSide = 3200

// novelBarriers lists each barrier as x, y, x, y. Only the last arena is the paper's own: it does not give the others.
var novelBarriers = [][][4]float64{
	{{1600, 0, 1600, 1600}},
	{{0, 1600, 1600, 1600}},
	{{1600, 1200, 1600, 2000}},
	{{800, 810, 2400, 2410}},
	{{800, 2400, 2400, 2400}},
	{{1056, 0, 1056, 2144}, {2144, 1056, 2144, 3200}},
	{{1600, 800, 1600, 2400}, {800, 1600, 2400, 1600}},
	{{1600, 0, 1600, 1300}, {1600, 1900, 1600, 3200}},
	{{992, 2208, 992, 992}, {992, 992, 2208, 992}, {2208, 992, 2208, 2208}},
	{{1600, 0, 1600, 800}, {1600, 3200, 1600, 2400}, {0, 1600, 800, 1600}, {3200, 1600, 2400, 1600}},
}

// NovelArenas returns the ten standard arenas with barriers, stretched to the given size.
func NovelArenas(width, height float64) []Arena {
	point := func(x, y float64) r2.Vec { return r2.Vec{X: x / PaperSide * width, Y: y / PaperSide * height} }
	var arenas []Arena
	for _, barriers := range novelBarriers {
		a := Arena{Width: width, Height: height}
		for _, b := range barriers {
			a.Barriers = append(a.Barriers, Barrier{point(b[0], b[1]), point(b[2], b[3])})
		}
		arenas = append(arenas, a)
	}
	return arenas
}
