package place

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Motion returns a first velocity in mm/s, and the function that changes it over each step of that many seconds.
type Motion func(step float64, random *rand.Rand) (first r2.Vec, next func(r2.Vec) r2.Vec)

// Drift is the paper's motion: each component of the velocity starts from N(0, 2^2) and gains N(0, (50*step)^2) at
// every step. Nothing damps it, so the speed grows without bound.
func Drift(step float64, random *rand.Rand) (r2.Vec, func(r2.Vec) r2.Vec) {
	kick := func(deviation float64) r2.Vec {
		return r2.Scale(deviation, r2.Vec{X: random.NormFloat64(), Y: random.NormFloat64()})
	}
	return kick(2), func(v r2.Vec) r2.Vec { return r2.Add(v, kick(50*step)) }
}

// Forage is a stationary motion for long walks, with RatInABox's figures for a rat: a Rayleigh speed of scale 80 mm/s
// that is coherent over 0.7 s, and a rate of turn of deviation 120 degrees/s that is coherent over 0.08 s.
func Forage(step float64, random *rand.Rand) (r2.Vec, func(r2.Vec) r2.Vec) {
	// Each is an Ornstein-Uhlenbeck process of unit variance, sampled exactly.
	process := func(coherence float64) func() float64 {
		value, kept := random.NormFloat64(), math.Exp(-step/coherence)
		return func() float64 {
			value = kept*value + math.Sqrt(1-kept*kept)*random.NormFloat64()
			return value
		}
	}
	pace, turn := process(0.7), process(0.08)
	next := func(v r2.Vec) r2.Vec {
		speed := 80 * math.Sqrt(-2*math.Log(distuv.UnitNormal.Survival(pace())))
		return r2.Scale(speed, heading(math.Atan2(v.X, v.Y)+turn()*step*120*math.Pi/180))
	}
	return next(heading(2 * math.Pi * random.Float64())), next
}

// Walk returns a uniform start and the position after each step that was taken. A step that would meet a wall or a
// barrier is not taken: the velocity is reversed instead, and turned by a von Mises angle of concentration 2.
func (a Arena) Walk(motion Motion, steps int, step float64, random *rand.Rand) []r2.Vec {
	path := a.Scatter(1, random)
	velocity, next := motion(step, random)
	for range steps {
		here := path[len(path)-1]
		if there := r2.Add(here, r2.Scale(step, velocity)); a.allows(here, there) {
			path = append(path, there)
		} else {
			velocity = r2.Rotate(velocity, math.Pi+vonMises(2, random), r2.Vec{})
		}
		velocity = next(velocity)
	}
	return path
}

func vonMises(concentration float64, random *rand.Rand) float64 {
	for {
		if angle := math.Pi * (2*random.Float64() - 1); random.Float64() < math.Exp(concentration*(math.Cos(angle)-1)) {
			return angle
		}
	}
}
