package kernel

import "math"

// AdamStep holds the numbers of one step of Adam.
type AdamStep struct {
	Rate, Beta1, Beta2, Epsilon float64
	// Count is the step's number, from 1.
	Count int
}

// Adam updates the running mean and mean square of the gradient, and moves each parameter by
// -Rate * mean' / (sqrt(square') + Epsilon), where the primes correct for having started at zero.
func Adam[T Float](parameters, gradient, mean, square []T, s AdamStep) {
	// Both corrections fold into the rate and epsilon.
	root := math.Sqrt(1 - math.Pow(s.Beta2, float64(s.Count)))
	rate, epsilon := s.Rate*root/(1-math.Pow(s.Beta1, float64(s.Count))), s.Epsilon*root
	n := len(parameters)
	if k := lanewiseFor[T](); k != nil {
		k.adam(n, firstOf(parameters, n), firstOf(gradient, n), firstOf(mean, n), firstOf(square, n),
			float32(s.Beta1), float32(1-s.Beta1), float32(s.Beta2), float32(1-s.Beta2), float32(rate), float32(epsilon))
		return
	}
	for i := range parameters {
		mean[i] = T(s.Beta1)*mean[i] + T(1-s.Beta1)*gradient[i]
		square[i] = T(s.Beta2)*square[i] + T(1-s.Beta2)*gradient[i]*gradient[i]
		parameters[i] -= T(rate) * mean[i] / (T(math.Sqrt(float64(square[i]))) + T(epsilon))
	}
}
