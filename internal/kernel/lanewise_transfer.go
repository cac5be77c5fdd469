package kernel

import "math"

// Curve is the shape of a neuron's transfer function.
type Curve int

// The curves. Those that level off reach their limit exactly.
const (
	LeakyCurve   Curve = iota // x above zero, slope*x below
	ELUCurve                  // x above zero, e^x - 1 below
	SiLUCurve                 // x / (1 + e^-x)
	SigmoidCurve              // 1 / (1 + e^-x)
	TanhCurve
	curveCount
)

// Transfer replaces each x[i] by curve(x[i] + bias). Only [LeakyCurve] uses the slope.
func Transfer(x []float32, curve Curve, bias, slope float32) {
	if k := lanewiseFor[float32](); k != nil {
		k.transfer[curve](len(x), firstOf(x, len(x)), bias, slope)
		return
	}
	for i := range x {
		switch v := x[i] + bias; curve {
		case LeakyCurve:
			x[i] = max(v, 0) + slope*min(v, 0)
		case ELUCurve:
			x[i] = max(v, 0) + float32(math.Expm1(float64(min(v, 0))))
		case SiLUCurve:
			x[i] = v * sigmoid(v)
		case SigmoidCurve:
			x[i] = sigmoid(v)
		default:
			x[i] = tanh(v)
		}
	}
}
