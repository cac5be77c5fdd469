package arrayio

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// checkDecimal compares with strconv on whatever scanDecimal takes, and reports whether it took all of text.
func checkDecimal(t *testing.T, text string) bool {
	t.Helper()
	var window [decimalReach]byte
	copy(window[:], text)
	got, n := scanDecimal(&window, '.', powersOfTen())
	if n == 0 {
		return false
	}
	if want, err := strconv.ParseFloat(text[:n], 64); err != nil || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q is read as %v; strconv gives %v, %v", text[:n], got, want, err)
	}
	return n == len(text)
}

func TestDecimalsAreTheNearestFloat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const trials = 300_000
	taken := 0
	for range trials {
		x := r.NormFloat64() * math.Pow(10, float64(r.IntN(10)-4))
		if r.IntN(2) == 0 {
			x = float64(float32(x))
		}
		if checkDecimal(t, strconv.FormatFloat(x, "eg"[r.IntN(2)], r.IntN(20)-1, 64)) {
			taken++
		}
	}
	if taken < trials*0.98 {
		t.Errorf("only %d of %d took the quick path", taken, trials)
	}
}

func TestDecimalsNearTies(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		// Odd integers of 54 bits lie halfway between two floats.
		digits := strconv.FormatUint((1<<53|r.Uint64N(1<<53)|1)*100+r.Uint64N(41)-20, 10)
		checkDecimal(t, digits[:1]+"."+digits[1:]+"e15")
	}
}

func FuzzDecimal(f *testing.F) {
	for _, seed := range []string{"0", "-0.0", "1e5", "0.00012345678901234567", "9.999999999999999999e-64", "12345678.123456789012345678901234e+1", "1.", "1e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkDecimal(t, text) })
}
