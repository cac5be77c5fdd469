package kernel

import (
	"math"
	"runtime"
	"sync"
	"unsafe"
)

//go:generate go run ./gen -family training -out training_amd64.s -stubs training_stubs_amd64.go -pkg kernel

// trainingKernels is one level's assembly. A kernel with "last" takes rows of n elements, from its first pointer to that one.
type trainingKernels struct {
	activate          func(n int, x, last, bias *float32, slope float32)
	activateBackward  func(n int, dy, last, y, dBias *float32, slope float32)
	addMoments        func(n int, a, last, b, aCentre, bCentre, sums, products *float32)
	normalize         func(n int, y, last, x, centre, scale, shift *float32)
	normalizeBackward func(n int, dy, last, x, centre, scale, tilt, shift *float32)
	descend           func(n int, weights, velocity, gradient *float32, decay, momentum, gain, rate, lead float32)
	drop              func(n int, y, x, counters *float32, key, threshold, scale float32)
	exponentiate      func(n int, x *float32)
	scalePixels       func(groups int, dst *float32, pixels, next *uint8)
}

// Descent holds the numbers of one step of gradient descent with momentum.
type Descent struct{ Decay, Momentum, Gain, Rate, Lead float32 }

// Descend takes the step below, and clears the gradient.
//
//	g = gradient + Decay*weight;  velocity = Momentum*velocity + Gain*g;  weight -= Rate*velocity + Lead*g
func Descend(weights, velocity, gradient []float32, d Descent) {
	n := len(weights)
	if k := trainingAt[level]; k != nil {
		k.descend(n, firstOf(weights, n), firstOf(velocity, n), firstOf(gradient, n), d.Decay, d.Momentum, d.Gain, d.Rate, d.Lead)
		return
	}
	for i, w := range weights {
		g := gradient[i] + d.Decay*w
		velocity[i] = d.Momentum*velocity[i] + d.Gain*g
		weights[i], gradient[i] = w-d.Rate*velocity[i]-d.Lead*g, 0
	}
}

// dropCounters holds the first multiples of dropStep, since adding to them is cheaper than multiplying.
var dropCounters = sync.OnceValue(func() *[1024]uint32 {
	var counters [1024]uint32
	for i := range counters {
		counters[i] = uint32(i) * dropStep
	}
	return &counters
})

// dropStep is 2^32 over the golden ratio.
const dropStep = 0x9e3779b9

// Drop sets each y[i] to zero with probability rate, and to x[i]/(1-rate) otherwise. The key alone decides which.
// y may be x.
func Drop(y, x []float32, rate float32, key uint64) {
	threshold, scale, counters := rate*(1<<24), 1/(1-rate), dropCounters()
	for len(x) > 0 {
		// A 64-bit congruential generator gives each run its own place among the counters.
		key = key*6364136223846793005 + 1442695040888963407
		n, start := min(len(x), len(counters)), uint32(key>>32)
		if k := trainingAt[level]; k != nil {
			k.drop(n, firstOf(y, n), &x[0], (*float32)(unsafe.Pointer(counters)), math.Float32frombits(start), threshold, scale)
		} else {
			for i, v := range x[:n] {
				// The multipliers of MurmurHash3's finaliser.
				bits := counters[i] + start
				bits = (bits ^ bits>>16) * 0x85ebca6b
				bits = (bits ^ bits>>13) * 0xc2b2ae35
				if y[i] = v * scale; float32(bits>>8) < threshold {
					y[i] = 0
				}
			}
		}
		y, x = y[n:], x[n:]
	}
}

// Exponentiate replaces each x[i] by e^x[i].
func Exponentiate(x []float32) {
	if k := trainingAt[level]; k != nil {
		k.exponentiate(len(x), firstOf(x, len(x)))
		return
	}
	for i, v := range x {
		x[i] = float32(math.Exp(float64(v)))
	}
}

// ScalePixels sets dst to pixels/255. Meanwhile it draws as many bytes from next into the cache, for a later call.
func ScalePixels(dst []float32, pixels, next []uint8) {
	done := 0
	if k := trainingAt[level]; k != nil && len(pixels) >= 16 {
		done = len(pixels) &^ 15
		k.scalePixels(done/16, firstOf(dst, done), &pixels[0], unsafe.SliceData(next))
	}
	for i := done; i < len(pixels); i++ {
		dst[i] = float32(pixels[i]) / 255
	}
}

// WithoutDenormals runs work, on whose goroutine x86 processors meanwhile treat denormal numbers as zero.
// Decaying momenta get that small, and many such processors then take a hundred cycles for each operation.
func WithoutDenormals(work func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// MXCSR's usual value, with the bits "flush to zero" and "denormals are zero".
	defer swapFloatControl(swapFloatControl(0x1f80 | 0x8000 | 0x40))
	work()
}
