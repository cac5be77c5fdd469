package report

import (
	"fmt"

	"gonum.org/v1/gonum/stat"
)

// MeanStd returns the mean and the n-1 deviation of repeats. That of a single one is 0.
func MeanStd(values []float64) (mean, std float64) {
	if len(values) == 1 {
		return values[0], 0
	}
	return stat.MeanStdDev(values, nil)
}

// Short writes a number for a reader.
func Short(value float64) string { return fmt.Sprintf("%.3g", value) }

// Percent writes a share for a reader.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
