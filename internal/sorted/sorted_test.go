package sorted

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

func runOf[T kernel.Float](t testing.TB, values []T, packed bool) Run {
	t.Helper()
	kernel.Sort(values)
	data := Plain(slices.Clip(values))
	if packed {
		var out bytes.Buffer
		if err := WritePacked(&out, values); err != nil {
			t.Fatal(err)
		}
		data = out.Bytes()
	}
	return Run{int64(len(values)), packed, int64(len(data)), func(offset, length int64, _ []byte) ([]byte, error) {
		return data[offset : offset+length], nil
	}}
}

func TestReadingFromAnyRank(t *testing.T) {
	testReading[float32](t)
	testReading[float64](t)
}

func testReading[T kernel.Float](t *testing.T) {
	rng := seed.Rand(1)
	for name, draw := range map[string]func(run int) float64{
		"normal": func(int) float64 { return rng.NormFloat64() },
		"ties":   func(int) float64 { return float64(rng.IntN(3)) },
		"close":  func(int) float64 { return -1 + float64(rng.IntN(30_000))*0x1p-24 },
		"apart":  func(run int) float64 { return float64(run) + rng.Float64() },
		"vast":   func(int) float64 { return math.Ldexp(rng.NormFloat64(), 25*(rng.IntN(9)-4)) },
	} {
		for _, lengths := range [][]int{{90_001}, {1, BlockLength, 3 * BlockLength}, {20_000, 63, 65, 40_000, 9000}} {
			var runs []Run
			var want, removed []T
			for i, length := range lengths {
				values := make([]T, length)
				for k := range values {
					if values[k] = T(draw(i)); rng.IntN(100) == 0 {
						removed = append(removed, values[k])
					} else {
						want = append(want, values[k])
					}
				}
				runs = append(runs, runOf(t, values, i%3 != 2))
			}
			kernel.Sort(want)
			kernel.Sort(removed)
			for _, rank := range []int{0, BlockLength - 1, BlockLength, rng.IntN(len(want)), rng.IntN(len(want)), len(want)} {
				r, err := NewReader(runs, removed, int64(rank))
				got := make([]float64, len(want)-rank)
				if err == nil {
					err = r.Fill(got)
				}
				if err != nil || !slices.EqualFunc(got, want[rank:], func(a float64, b T) bool { return a == float64(b) }) {
					t.Fatalf("%s %T, runs of %v, from rank %d: wrong values, error %v", name, want, lengths, rank, err)
				}
				if r.Skip(1) == nil {
					t.Fatalf("%s: a value follows the last", name)
				}
			}
		}
	}
}

func correlations(rng *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(math.Abs(rng.NormFloat64()) / 30)
	}
	return values
}

func TestPackedSizeIsALittleHigh(t *testing.T) {
	for _, n := range []int{70_000, 2_000_000} {
		size, estimate := runOf(t, correlations(seed.Rand(2), n), true).Size, PackedSize(int64(n), 4)
		if size > estimate || size < estimate*2/3 {
			t.Errorf("%d values take %d bytes, and the estimate is %d", n, size, estimate)
		}
	}
}

func BenchmarkPackAndUnpack(b *testing.B) {
	values, block := correlations(seed.Rand(3), 32<<20), make([]byte, maxPackedBlock)
	kernel.Sort(values)
	size := 0
	for b.Loop() {
		for part := range slices.Chunk(values, BlockLength) {
			size += pack(block, part)
			unpack(part, block)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(values)), "ns/value")
	b.ReportMetric(8*float64(size)/float64(b.N*len(values)), "bits/value")
}
