package diagram

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat/distuv"
)

var inf = math.Inf(1)

// random draws bars within [0, 1]: on a grid, so that they tie; near the diagonal; or anywhere.
func random(rng *rand.Rand, bars, style int) Diagram {
	d := make(Diagram, bars)
	for i := range d {
		birth, length := rng.Float64()/2, rng.Float64()/2
		switch style % 3 {
		case 0:
			birth, length = math.Floor(birth*8)/8, math.Floor(length*8)/8
		case 1:
			length *= length
		}
		d[i] = Bar{birth, birth + length}
	}
	return d
}

func scaled(d Diagram, factor float64) Diagram {
	rows := d.Rows()
	floats.Scale(factor, rows)
	return FromRows(rows)
}

func must(value float64, err error) float64 {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, got, want, tolerance float64, inputs ...any) {
	t.Helper()
	if !scalar.EqualWithinRel(got, want, tolerance) {
		t.Fatalf("got %v, want %v, for %v", got, want, inputs)
	}
}

// bruteForce tries every partial matching.
func bruteForce(a, b Diagram, order, ground float64, moves []float64) float64 {
	move := func(p, q Bar) float64 {
		return floats.Distance([]float64{p.Birth, p.Death}, []float64{q.Birth, q.Death}, ground)
	}
	exit := func(p Bar) float64 { return move(p, Bar{p.midpoint(), p.midpoint()}) }
	if len(a) == 0 {
		for _, q := range b {
			moves = append(moves, exit(q))
		}
		return floats.Norm(moves, order)
	}
	best := bruteForce(a[1:], b, order, ground, append(moves, exit(a[0])))
	for j, q := range b {
		best = min(best, bruteForce(a[1:], slices.Concat(b[:j], b[j+1:]), order, ground, append(moves, move(a[0], q))))
	}
	return best
}

func TestMatchingsAgreeWithBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	norms := []float64{1, 2, 3.5, 20, inf}
	for round := range 1500 {
		a, b := random(rng, rng.IntN(6), round), random(rng, rng.IntN(6), round)
		if round%7 == 0 { // long bars that barely move, beside tiny ones that decide the result
			a, b = append(scaled(a, 1e-4), Bar{0.25, 1}), append(scaled(b, 1e-4), Bar{0.25, 1 - 1e-7})
		}
		order, ground := norms[rng.IntN(len(norms))], norms[rng.IntN(len(norms))]
		if round%4 == 0 {
			order, ground = 1, 2
		}
		got := must(Wasserstein(t.Context(), Rank(a), Rank(b), Norm(order), Norm(ground)))
		near(t, got, bruteForce(a, b, order, ground, nil), 1e-10, a, b, order, ground)
	}
}

func TestWassersteinOfHighOrderApproachesBottleneck(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	for round := range 30 {
		a, b := Rank(random(rng, 60, round)), Rank(random(rng, 50, round))
		near(t, must(Wasserstein(t.Context(), a, b, 1e6, Sup)), must(Bottleneck(t.Context(), a, b, Sup)), 1e-5, round)
	}
}

func TestMatchingsScale(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	a, b := random(rng, 40, 1), random(rng, 30, 1)
	for _, order := range []Norm{1, 2, Sup} {
		want := must(Wasserstein(t.Context(), Rank(a), Rank(b), order, 2))
		for _, factor := range []float64{1e-200, 1e200} {
			near(t, must(Wasserstein(t.Context(), Rank(scaled(a, factor)), Rank(scaled(b, factor)), order, 2)), want*factor, 1e-12, order, factor)
		}
	}
}

// At order 1 each bar moves back by a quarter, and one from each end leaves. At order 2 each moves forward to its copy.
func TestWassersteinBeyondTheKeptCosts(t *testing.T) {
	var a, b Diagram
	for i := range 1200 {
		a, b = append(a, Bar{float64(i), float64(i) + 50}), append(b, Bar{float64(i) + 0.75, float64(i) + 50.75})
	}
	if len(a)*len(b) <= keptCosts(1, 2) {
		t.Fatal("all costs are kept")
	}
	near(t, must(Wasserstein(t.Context(), Rank(a), Rank(b), 1, 2)), (1199*0.25+50)*math.Sqrt2, 1e-12)
	near(t, must(Wasserstein(t.Context(), Rank(a), Rank(b), 2, Sup)), 0.75*math.Sqrt(1200), 1e-12)
}

// Guessed prices must lead to as cheap a matching as no guess does.
func TestWassersteinOfManyBars(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 1))
	for round, norms := range [][2]Norm{{1, 2}, {2, 2}, {1, Sup}, {2, 1}, {1, 1}, {2, Sup}, {3, 2}, {1, 2}} {
		a, b := Rank(random(rng, coarsest+1+70*round, round)), Rank(random(rng, 900, round/2))
		order, ground := norms[0], norms[1]
		prices, _, _ := newTariff(t.Context(), a.bars, b.bars, order, ground)
		var cold solver
		p := prices.problem(a.bars, b.bars)
		cold.reset(p, negated(p.columnExits))
		for i := range a.bars {
			cold.add(i)
		}
		near(t, must(Wasserstein(t.Context(), a, b, order, ground)), order.of(cold.moves(a.bars, b.bars, ground)), 1e-12, round)
	}
}

func TestInfiniteBarsAreMatchedOrInfinite(t *testing.T) {
	a, b := Diagram{{0, inf}, {3, inf}, {1, 2}}, Diagram{{5, inf}, {1, inf}}
	near(t, must(Bottleneck(t.Context(), Rank(a), Rank(b), Sup)), 2, 0)
	near(t, must(Wasserstein(t.Context(), Rank(a), Rank(b), 1, 2)), 3+math.Sqrt(0.5), 1e-15)
	near(t, must(Wasserstein(t.Context(), Rank(a), Rank(b), 2, Sup)), math.Sqrt(5.25), 1e-15)
	for _, order := range []Norm{1, 2, Sup} {
		near(t, must(Wasserstein(t.Context(), Rank(a), Rank(b[:1]), order, 2)), inf, 0, order)
	}
}

func distances(ctx context.Context, a, b Diagram) [5]float64 {
	return [5]float64{
		must(Bottleneck(ctx, Rank(a), Rank(b), Sup)), must(Wasserstein(ctx, Rank(a), Rank(b), 1, 2)),
		Slice(a).Distance(Slice(b)), must(Diffuse(a).Distance(ctx, Diffuse(b))), Draw(a).Distance(Draw(b)),
	}
}

func TestDistancesAreSymmetricAndZeroBetweenEquals(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 1))
	for round := range 60 {
		factor := float64(1 + 4*(round%2))
		a, b := scaled(random(rng, round, round), factor), scaled(random(rng, rng.IntN(40), round), factor)
		if round%5 == 4 {
			a, b = append(a, Bar{0.5, inf}), append(b, Bar{0.1, inf})
		}
		if there, back := distances(t.Context(), a, b), distances(t.Context(), b, a); there != back {
			t.Errorf("round %d: %v one way, and %v the other", round, there, back)
		}
		if got := distances(t.Context(), a, slices.Clone(a)); got != [5]float64{} {
			t.Errorf("round %d: %v from itself", round, got)
		}
	}
	if *Draw(nil) != (Image{}) {
		t.Error("the image of no bars is not zero")
	}
}

func directSliced(a, b Diagram) (mean float64) {
	for i := range 50 {
		angle := math.Pi/2 + float64(i)*math.Pi/50
		project := func(own, other Diagram) (line []float64) {
			for _, p := range own {
				line = append(line, p.Birth*math.Cos(angle)+p.Death*math.Sin(angle))
			}
			for _, p := range other {
				line = append(line, p.midpoint()*math.Cos(angle)+p.midpoint()*math.Sin(angle))
			}
			return slices.Sorted(slices.Values(line))
		}
		mean += floats.Distance(project(a, b), project(b, a), 1) / 50
	}
	return mean
}

func directHeat(a, b Diagram) float64 {
	const s = 0.4
	k := func(a, b Diagram) (sum float64) {
		for _, p := range a {
			for _, q := range b {
				direct, mirrored := math.Hypot(p.Birth-q.Birth, p.Death-q.Death), math.Hypot(p.Birth-q.Death, p.Death-q.Birth)
				sum += math.Exp(-direct*direct/(8*s)) - math.Exp(-mirrored*mirrored/(8*s))
			}
		}
		return sum / (8 * math.Pi * s)
	}
	return math.Sqrt(max(0, k(a, a)+k(b, b)-2*k(a, b)))
}

func directImage(d Diagram) (pixels []float64) {
	mass := func(centre float64, pixel int) float64 {
		bell := distuv.Normal{Mu: centre, Sigma: 1}
		return bell.CDF(0.05*float64(pixel+1)) - bell.CDF(0.05*float64(pixel))
	}
	pixels = make([]float64, 400)
	for i := range pixels {
		for _, p := range d {
			pixels[i] += p.Persistence() * mass(p.Birth, i/20) * mass(p.Persistence(), i%20)
		}
	}
	return pixels
}

func TestTheOtherMethodsFollowTheirFormulas(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 1))
	for round := range 120 {
		a, b := random(rng, rng.IntN(30), round), append(random(rng, rng.IntN(30), round), Bar{0, 1}, Bar{0.99, 1})
		if round%4 == 0 {
			b = scaled(b, 6)
		}
		got := distances(t.Context(), a, b)
		near(t, got[2], directSliced(a, b), 1e-12, "sliced", a, b)
		near(t, got[3], directHeat(a, b), 1e-11, "heat", a, b)
		near(t, got[4], floats.Distance(directImage(a), directImage(b), 2), 1e-11, "image", a, b)
		near(t, Draw(b)[23], directImage(b)[23], 1e-12, "pixel", b)
	}
}

func TestLongComparisonsCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a, b := Diagram{{0, 2}}, Diagram{{0, 3}}
	_, bottleneck := Bottleneck(ctx, Rank(a), Rank(b), Sup)
	_, wasserstein := Wasserstein(ctx, Rank(a), Rank(b), 1, 2)
	_, heat := Diffuse(a).Distance(ctx, Diffuse(b))
	for i, err := range []error{bottleneck, wasserstein, heat} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("method %d: %v", i, err)
		}
	}
}
