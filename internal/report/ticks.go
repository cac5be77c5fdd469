package report

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// roundTicks puts two to six ticks at multiples of 1, 2 or 5 times a power of ten.
func roundTicks(least, most float64) (ticks []plot.Tick) {
	rough := (most - least) / 5.5
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*power >= rough {
			step = multiple * power
		}
	}
	for i, first := 0.0, math.Ceil(least/step); i < 7 && (first+i)*step <= most+step*1e-9; i++ {
		value := (first + i) * step
		label := strconv.FormatFloat(value, 'f', max(0, -int(math.Floor(math.Log10(step)+1e-9))), 64)
		if step < 1e-4 || step >= 1e5 {
			label = strconv.FormatFloat(value, 'g', 6, 64)
		}
		ticks = append(ticks, plot.Tick{Value: min(value, most), Label: label})
	}
	return ticks
}
