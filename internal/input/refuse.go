package input

import (
	"fmt"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/symmetry"
)

// refuseAsymmetry is for a graph whose nodes are about to move, like refuseGaps.
func refuseAsymmetry(d *draft) error {
	s, err := compareTriangles(d.values)
	if err != nil {
		return err
	}
	if err := symmetry.Check(s); err != nil {
		return fmt.Errorf("%s: %w", d.origin, err)
	}
	return nil
}

// refuseGaps returns an error for the first gap outside the skipped nodes, and otherwise the filled triangles. It is for
// values that are about to move, after which a task could no longer say where in the file a gap lies.
func (l *loader) refuseGaps(d *draft, skipped []bool) (filled triangles, err error) {
	filled = bothTriangles
	if !l.Activations {
		if filled, err = findTriangles(d.values); err != nil {
			return 0, err
		}
	}
	if isSurelyFinite(d.values) {
		return filled, nil
	}
	var gap error
	err = forRows(d.values, func(i int, row []float64) bool {
		for j, x := range row {
			if isFinite(x) || skipped != nil && skipped[j] || !l.Activations && (i == j || !filled.has(i, j) || skipped != nil && skipped[i]) {
				continue
			}
			place := fmt.Sprintf("row %d, column %d", i+1, j+1)
			if l.Activations && (l.Transpose || l.Axes != "" || len(d.layers) > 1) {
				place = fmt.Sprintf("sample %d, neuron %d", i+1, j+1)
			}
			if names := d.nodeNames(); names != nil {
				place += fmt.Sprintf(" (%s)", names[j])
			}
			if gap = fmt.Errorf("%s: %s is infinite", d.origin, place); math.IsNaN(x) {
				gap = fmt.Errorf("%s: %s is a gap (NaN); only nodes that are wholly missing can be dropped, with --drop-missing", d.origin, place)
			}
			return false
		}
		return true
	})
	if err != nil {
		return 0, err
	}
	return filled, gap
}

func (l *loader) refuseAllGaps() error {
	return l.forEach(func(d *draft) error {
		_, err := l.refuseGaps(d, nil)
		return err
	})
}

// isSurelyFinite looks for gaps where that needs no conversion.
func isSurelyFinite(a *arrayio.Array) bool {
	switch {
	case a.Type == arrayio.Float32 && a.RowMajor():
		return allFinite(arrayio.Values[float32](a))
	case a.Type == arrayio.Float64 && a.RowMajor():
		return allFinite(arrayio.Values[float64](a))
	default:
		return false
	}
}

func allFinite[T float](values []T, err error) bool {
	return err == nil && !slices.ContainsFunc(values, func(x T) bool { return !isFinite(x) })
}
