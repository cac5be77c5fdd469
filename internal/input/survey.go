package input

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/connectome/connectome/internal/arrayio"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// triangles says which sides of a matrix's diagonal hold its weights.
type triangles uint8

const (
	upperTriangle triangles = 1 << iota
	lowerTriangle
	bothTriangles = upperTriangle | lowerTriangle
)

func (t triangles) has(row, column int) bool {
	return t == bothTriangles || (row < column) == (t == upperTriangle)
}

// A survey is what one pass over a matrix finds. A graph's diagonal and empty triangle do not count.
type survey struct {
	filled triangles
	// gaps counts NaN and infinities, and firstGap is the row and column of the first.
	gaps      int
	firstGap  [2]int
	negatives int
	// Each node's extremes. The least is above the most if the node has only gaps.
	lows, highs []float64
}

func (s *survey) isMissing(node int) bool { return s.lows[node] > s.highs[node] }

// surveyBand is about how many values are converted at a time: few enough to stay in the cache.
const surveyBand = 1 << 13

// forRows calls visit with each row of a matrix, whatever its type, in bounded memory. It stops when visit returns false.
func forRows(a *arrayio.Array, visit func(i int, row []float64) bool) error {
	rows, width := a.Shape[0], a.Shape[1]
	band := min(rows, max(surveyBand/width, 16))
	buffer, err := arrayio.Allocate[float64](band * width)
	if err != nil {
		return fmt.Errorf("%s: %w", a.Name, err)
	}
	for top := 0; top < rows; top += band {
		if err := arrayio.Copy(buffer, width, a.Slice(0, top, min(top+band, rows))); err != nil {
			return err
		}
		for i := top; i < min(top+band, rows); i++ {
			if !visit(i, buffer[(i-top)*width:][:width]) {
				return nil
			}
		}
	}
	return nil
}

// findTriangles looks for a weight on each side. A side with only zeros or only NaN is empty, unless both are.
func findTriangles(a *arrayio.Array) (triangles, error) {
	var notZero, notNaN triangles
	err := forRows(a, func(i int, row []float64) bool {
		for j, x := range row {
			side := upperTriangle
			if j < i {
				side = lowerTriangle
			}
			if j != i && x != 0 {
				notZero |= side
			}
			if j != i && !math.IsNaN(x) {
				notNaN |= side
			}
		}
		return notZero&notNaN != bothTriangles
	})
	if notZero&notNaN == 0 {
		return bothTriangles, err
	}
	return notZero & notNaN, err
}

// surveyMatrix reads a graph or activations, a share of the rows on each core.
func surveyMatrix(a *arrayio.Array, graph bool) (s *survey, err error) {
	const leastShare = 1 << 18
	filled, rows := bothTriangles, a.Shape[0]
	if graph {
		if filled, err = findTriangles(a); err != nil {
			return nil, err
		}
	}
	shares := make([]*survey, min(runtime.GOMAXPROCS(0), rows, 1+a.Len()/leastShare))
	if err := arrayio.Reserve(16 * a.Shape[1] * len(shares)); err != nil {
		return nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	err = arrayio.Parallel(len(shares), func(k int) error {
		top, share := k*rows/len(shares), newSurvey(a.Shape[1], filled)
		shares[k] = share
		return forRows(a.Slice(0, top, (k+1)*rows/len(shares)), func(i int, row []float64) bool {
			if graph {
				share.addEdges(top+i, row)
			} else {
				share.addRun(top+i, 0, row)
			}
			return true
		})
	})
	if err != nil {
		return nil, err
	}
	for _, later := range shares[1:] {
		shares[0].merge(later)
	}
	return shares[0], nil
}

func newSurvey(nodes int, filled triangles) *survey {
	return &survey{filled: filled, lows: slices.Repeat([]float64{math.Inf(1)}, nodes), highs: slices.Repeat([]float64{math.Inf(-1)}, nodes)}
}

func (s *survey) merge(later *survey) {
	if s.gaps == 0 {
		s.firstGap = later.firstGap
	}
	s.gaps, s.negatives = s.gaps+later.gaps, s.negatives+later.negatives
	for node := range s.lows {
		s.lows[node], s.highs[node] = min(s.lows[node], later.lows[node]), max(s.highs[node], later.highs[node])
	}
}

// addEdges takes in a row of a graph, where a weight counts for both of its nodes.
func (s *survey) addEdges(node int, row []float64) {
	low, high := s.lows[node], s.highs[node]
	for _, run := range [][2]int{{0, node}, {node + 1, len(row)}} {
		if run[0] == run[1] || !s.filled.has(node, run[0]) {
			continue
		}
		s.addRun(node, run[0], row[run[0]:run[1]])
		for _, x := range row[run[0]:run[1]] {
			if (x < low || x > high) && isFinite(x) {
				low, high = min(low, x), max(high, x)
			}
		}
	}
	s.lows[node], s.highs[node] = low, high
}

// addRun takes in part of a row. Nearly every value lies within its column's extremes so far, which also shows it to be finite.
func (s *survey) addRun(row, column int, values []float64) {
	lows, highs, negatives := s.lows[column:][:len(values)], s.highs[column:][:len(values)], 0
	for j, x := range values {
		switch {
		case x >= lows[j] && x <= highs[j]:
		case isFinite(x):
			lows[j], highs[j] = min(lows[j], x), max(highs[j], x)
		default:
			if s.gaps++; s.gaps == 1 {
				s.firstGap = [2]int{row, column + j}
			}
			continue
		}
		negatives += int(math.Float64bits(x+0) >> 63) // -0 + 0 is 0
	}
	s.negatives += negatives
}

func isFinite[T float](x T) bool { return x-x == 0 } //nolint:gocritic // it is NaN for NaN and the infinities

// compareTriangles finds, tile by tile, the pair that differs most across the diagonal. It passes over gaps.
func compareTriangles(a *arrayio.Array) (*pb.Symmetry, error) {
	const side = 64
	n, s, worst := a.Shape[0], &pb.Symmetry{}, 0.0
	upper, lower := make([]float64, side*side), make([]float64, side*side)
	for top := 0; top < n; top += side {
		bottom := min(top+side, n)
		rows, columns := a.Slice(0, top, bottom), a.Transpose().Slice(0, top, bottom)
		for left := top; left < n; left += side {
			right := min(left+side, n)
			if err := cmp.Or(arrayio.Copy(upper, side, rows.Slice(1, left, right)), arrayio.Copy(lower, side, columns.Slice(1, left, right))); err != nil {
				return nil, err
			}
			for i := top; i < bottom; i++ {
				for j := max(left, i+1); j < right; j++ {
					above, below := upper[(i-top)*side+j-left], lower[(i-top)*side+j-left]
					difference := math.Abs(above - below)
					if !isFinite(difference) {
						continue
					}
					if math.Abs(above) > s.Upper || math.Abs(below) > s.Lower {
						s.Upper, s.Lower = max(s.Upper, math.Abs(above)), max(s.Lower, math.Abs(below))
					}
					if difference > worst {
						worst, s.Row, s.Column, s.Above, s.Below = difference, int64(i), int64(j), above, below
					}
				}
			}
		}
	}
	return s, nil
}
