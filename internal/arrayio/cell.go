package arrayio

import (
	"math"
	"strconv"
	"strings"
)

// A cellKind is what a cell looks like.
type cellKind uint8

const (
	word cellKind = iota
	gap
	// bareInteger is digits alone, as an index or a region's id is written.
	bareInteger
	otherNumber
)

// IsGap reports whether a cell is empty, or a usual spelling of a missing value.
func IsGap(cell string) bool {
	if len(cell) > 8 {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "nan", "-nan", "<na>", "null", "#n/a", "#div/0!", "#num!", "#value!", "#ref!":
		return true
	}
	return false
}

func parseCell(cell []byte, mark byte) (float64, cellKind) {
	text := strings.Replace(string(cell), "\u2212", "-", 2)
	if mark == ',' {
		if strings.Contains(text, ".") || strings.HasSuffix(text, ",") {
			return 0, word
		}
		text = strings.Replace(text, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case math.IsNaN(x), err != nil && IsGap(text):
		return math.NaN(), gap
	case err != nil && !math.IsInf(x, 0), strings.ContainsAny(text, "xX_"):
		return 0, word
	case leadingDigits(text) == len(text):
		return x, bareInteger
	default:
		return x, otherNumber
	}
}

func kindOf(cell string, mark byte) cellKind {
	_, kind := parseCell([]byte(cell), mark)
	return kind
}
