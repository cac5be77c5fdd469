// Package symmetry judges whether a matrix is an undirected graph, for tasks and the client alike.
package symmetry

import (
	"fmt"
	"math"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Tolerance is relative to the greatest magnitude. It admits float32 rounding, and text of six digits.
const Tolerance = 1e-5

// Check refuses a matrix, given its tiles, unless it is symmetric to within rounding or has an empty triangle.
func Check(tiles ...*pb.Symmetry) error {
	var upper, lower float64
	var worst *pb.Symmetry
	for _, s := range tiles {
		upper, lower = max(upper, s.GetUpper()), max(lower, s.GetLower())
		if Mismatch(s) > Mismatch(worst) {
			worst = s
		}
	}
	if upper == 0 || lower == 0 || Mismatch(worst) <= Tolerance*max(upper, lower) {
		return nil
	}
	i, j := worst.GetRow()+1, worst.GetColumn()+1
	return fmt.Errorf("the matrix is not symmetric: row %d, column %d is %.7g, but row %d, column %d is %.7g",
		i, j, worst.GetAbove(), j, i, worst.GetBelow())
}

// Mismatch returns the difference between the two values of a tile's worst pair.
func Mismatch(s *pb.Symmetry) float64 { return math.Abs(s.GetAbove() - s.GetBelow()) }
