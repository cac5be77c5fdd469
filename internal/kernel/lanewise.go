package kernel

import (
	"math"
	"unsafe"
)

//go:generate go run ./gen -family lanewise -out lanewise_amd64.s -stubs lanewise_stubs_amd64.go -pkg kernel

// lanewiseKernels is one level's assembly for the formulas that treat each element alone.
// Their exponentials are of single precision, so float64 always takes the portable twin.
type lanewiseKernels struct {
	lstmForward  func(n int, gates, bias, before, cell, hidden *float32)
	lstmBackward func(n int, gates, dBias, dCell, before, cell, dHidden *float32)
	adam         func(n int, parameters, gradient, mean, square *float32, keepMean, takeMean, keepSquare, takeSquare, rate, epsilon float32)
	addGaussians func(n int, sums, x *float32, scale, shift, peak0, peak1, peak2, peak3 float32)
	shortenRays  func(n int, lengths, x, y *float32, acrossX, acrossY, low, high, slopeX, slopeY, x0, y0, missScale float32)
	transfer     [curveCount]func(n int, x *float32, bias, slope float32)
}

// lanewiseFor returns nil where there is no assembly.
func lanewiseFor[T Float]() *lanewiseKernels {
	if sizeOf[T]() != 4 {
		return nil
	}
	return lanewiseAt[level]
}

// firstOf returns the address of n float32 values, which must be there.
func firstOf[T Float](values []T, n int) *float32 {
	return (*float32)(unsafe.Pointer(unsafe.SliceData(values[:n:len(values)])))
}

func sigmoid[T Float](x T) T { return 1 / (1 + T(math.Exp(-float64(x)))) }

func tanh[T Float](x T) T { return T(math.Tanh(float64(x))) }
