package place

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

func at(x, y float64) r2.Vec { return r2.Vec{X: x, Y: y} }

func rayLength(a Arena, from r2.Vec, bearing float64) float64 {
	length := []float32{0}
	a.view(bearing).cast(length, []float32{float32(from.X)}, []float32{float32(from.Y)})
	return float64(length[0])
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestRayLengths(t *testing.T) {
	// An L whose corner is (600, 600), and a slanted barrier.
	a := Arena{1000, 800, []Barrier{{at(600, 200), at(600, 600)}, {at(600, 600), at(300, 600)}, {at(0, 100), at(100, 0)}}}
	for name, c := range map[string]struct {
		from          r2.Vec
		degrees, want float64
	}{
		"north wall":              {at(200, 300), 0, 500},
		"south wall":              {at(200, 300), 180, 300},
		"west wall":               {at(200, 300), 270, 200},
		"east, to a barrier":      {at(200, 300), 90, 400},
		"east, past its end":      {at(200, 199), 90, 800},
		"east, at its very end":   {at(200, 200), 90, 400},
		"with the barrier behind": {at(700, 300), 90, 300},
		"at a slant":              {at(200, 300), 60, 400 / math.Sin(math.Pi/3)},
		"into the L's corner":     {at(400, 400), 45, 200 * math.Sqrt2},
		"into the arena's corner": {at(900, 700), 45, 100 * math.Sqrt2},
		"the slanted barrier":     {at(200, 200), 225, 150 * math.Sqrt2},
		"beside a barrier":        {at(601, 50), 0, 750},
		"away from its wall":      {at(1000, 100), 270, 1000},
		"into its wall":           {at(1000, 100), 90, 0},
	} {
		for level := range kernel.Levels {
			near(t, name+", "+level.String(), rayLength(a, c.from, c.degrees*math.Pi/180), c.want, 1e-3)
		}
	}
}

func TestRaysEndWhereWalkingMust(t *testing.T) {
	random := seed.Rand(1)
	for _, a := range NovelArenas(3200, 2000) {
		for _, p := range a.Scatter(300, random) {
			bearing := 2 * math.Pi * random.Float64()
			length := rayLength(a, p, bearing)
			along := func(distance float64) r2.Vec { return r2.Add(p, r2.Scale(distance, heading(bearing))) }
			if length > 1 && !a.allows(p, along(length-0.5)) || a.allows(p, along(length+0.5)) {
				t.Fatalf("%v: the ray from %v at %v is %v long", a.Barriers, p, bearing, length)
			}
		}
	}
}

func TestBoundaryRatesFollowTheFormula(t *testing.T) {
	// The first two are tuned to either side of north, where the bearings wrap.
	cells := BoundaryCells{[]Tuning{{300, 0.05}, {900, 6.25}, {2500, 3}}, 366, 0.2, 360}
	a := NovelArenas(3200, 3200)[9]
	positions := a.Scatter(block+20, seed.Rand(2))
	rates := cells.Rates(a, positions)
	for i := 0; i < len(positions); i += 13 {
		for cell, tuning := range cells.Tunings {
			var want float64
			for ray := range 360 {
				bearing := float64(ray) * math.Pi / 180
				turn := math.Atan2(math.Sin(bearing-tuning.Bearing), math.Cos(bearing-tuning.Bearing))
				radial := distuv.Normal{Mu: tuning.Distance, Sigma: 366 * (1 + tuning.Distance/1830)}
				want += radial.Prob(rayLength(a, positions[i], bearing)) * distuv.Normal{Sigma: 0.2}.Prob(turn) * math.Pi / 180
			}
			near(t, "a rate", float64(rates[3*i+cell]), want, 1e-9)
		}
	}
}

func TestPlaceCellsFireOnTheTopOfTheirDrive(t *testing.T) {
	boundary := []float32{0, 1, 0.5, 0.9, 2} // one cell at five positions
	random := seed.Rand(3)
	for range 40 { // a sixth of the draws have a negative weight, and must be redrawn
		c, err := Wiring{Inputs: 1, Gain: 10, Threshold: 0.4}.Draw(boundary, 1, random)
		if err != nil || c.Weights[0] <= 0 {
			t.Fatal(c, err)
		}
		for i, rate := range Rates([]Cell{c}, boundary, 1) {
			near(t, "a rate", float64(rate)/c.Weights[0], []float64{0, 0.2, 0, 0.1, 1.2}[i], 1e-6)
		}
	}
	if _, err := (Wiring{Inputs: 1, Gain: 10}).Draw([]float32{0, 0}, 1, random); err == nil {
		t.Error("silent inputs gave a place cell")
	}
}

func TestScores(t *testing.T) {
	ramp, zeros := []float64{0, 5, 10}, []float64{0, 0, 0}
	near(t, "MSE", MSE(ramp, []float64{1, 3, 10}), 5.0/3, 1e-12)
	near(t, "SSIM with itself", SSIM(ramp, ramp), 1, 1e-12)
	near(t, "SSIM of zeros", SSIM(zeros, zeros), 1, 0)
	// Means 5, variances 25, c1 = 0.01 and c2 = 0.09.
	near(t, "SSIM with its mirror", SSIM(ramp, []float64{10, 5, 0}), (-50+0.09)/(50+0.09), 1e-12)
	near(t, "SSIM with zeros", SSIM(ramp, zeros), 0.01/25.01*0.09/25.09, 1e-12)
	near(t, "SSIM with its half", SSIM([]float64{0, 2.5, 5}, ramp), 25.01/31.26*25.09/31.34, 1e-12)
}

func TestDecode(t *testing.T) {
	maps := []float32{0, 0, 1, 0, 9, 0, 0, 0, 4, 4}
	// A rate of 4 is nearer 1 than 9, but a Poisson count of 4 is likelier from 9. Silence ties rows 0 and 3.
	rates := []float32{4, 0, 0, 0, -2, -1, 9, 0, 4, 4, 1, 0, 5, 3}
	for l, want := range map[Likelihood][]int{Poisson: {2, 0, 0, 2, 4, 1, 4}, Gaussian: {1, 0, 0, 2, 4, 1, 4}} {
		if got := l.Decode(maps, rates, 2); !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", l, got, want)
		}
	}
}

func TestWalksStayOnTheirSideOfABarrier(t *testing.T) {
	a := Arena{600, 400, []Barrier{{at(300, 0), at(300, 400)}}}
	for _, motion := range []Motion{Drift, Forage} {
		path := a.Walk(motion, 5000, 0.1, seed.Rand(4))
		if len(path) < 2500 || len(path) > 5000 {
			t.Errorf("%d of 5000 steps were taken", len(path)-1)
		}
		for _, p := range path {
			if !a.Contains(p) || p.X < 300 != (path[0].X < 300) {
				t.Fatalf("from %v the walk reached %v", path[0], p)
			}
		}
	}
}

func TestMotionStatistics(t *testing.T) {
	random := seed.Rand(5)
	mean := func(draw func() float64) float64 {
		values := make([]float64, 100_000)
		for i := range values {
			values[i] = draw()
		}
		return stat.Mean(values, nil)
	}
	near(t, "von Mises's mean cosine", mean(func() float64 { return math.Cos(vonMises(2, random)) }), 0.6978, 0.005) // I1(2)/I0(2)
	v, forage := Forage(0.5, random)
	near(t, "the mean speed", mean(func() float64 { v = forage(v); return r2.Norm(v) }), 80*math.Sqrt(math.Pi/2), 1.5)
	_, drift := Drift(0.1, random)
	near(t, "a kick's mean square", mean(func() float64 { return r2.Norm2(drift(r2.Vec{})) }), 50, 1)
}

func BenchmarkBoundaryMap(b *testing.B) {
	cells, random := BoundaryCells{RadialWidth: 366, AngularWidth: 0.2, Rays: 360}, seed.Rand(1)
	for range 100 {
		cells.Tunings = append(cells.Tunings, Tuning{PaperSide * random.Float64(), 2 * math.Pi * random.Float64()})
	}
	a := NovelArenas(PaperSide, PaperSide)[9]
	for b.Loop() {
		cells.Rates(a, a.Grid(200))
	}
}
