package inference

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/design"
	"github.com/connectome/connectome/internal/seed"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func letters(text string) []string { return strings.Split(text, "") }

func onLine(points ...float64) (squared []float64) {
	for _, a := range points {
		for _, b := range points {
			squared = append(squared, (a-b)*(a-b))
		}
	}
	return squared
}

func noise(rng *rand.Rand, n int) []float64 {
	points := make([]float64, n)
	for i := range points {
		points[i] = rng.NormFloat64()
	}
	return points
}

func TestAgreesWithSciPy(t *testing.T) {
	var cases []struct {
		design.Design
		Squared      []float64
		Statistic, P float64
		Count        int
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for i, c := range cases {
		test := must(NewGroupTest(c.Squared, c.Design))
		count := int(test.layout.Labellings())
		p := P(must(test.Enumerate(t.Context())), count, true)
		if count != c.Count || math.Abs(p-c.P) > 1e-12 || math.Abs(test.statistic()-c.Statistic) > 1e-12 {
			t.Errorf("case %d: got %v, p %v of %d; want %v, p %v of %d", i, test.statistic(), p, count, c.Statistic, c.P, c.Count)
		}
		const draws = 20000
		sampled := P(must(test.Sample(t.Context(), draws, seed.Rand(1, i))), draws, false)
		if math.Abs(sampled-c.P) > 4*math.Sqrt(c.P*(1-c.P)/draws) {
			t.Errorf("case %d: sampled p %v, exact %v", i, sampled, c.P)
		}
	}
}

// Subjects and sites differ far more than noise, and groups not at all. A test that moved single scans, or moved
// labels across sites, would reject nearly always.
func TestHoldsItsLevel(t *testing.T) {
	d := design.Design{Groups: letters("aaaaaaabbbbbbbbbbaaa"), Subjects: letters("0001122344566677899x"), Strata: letters("sssssssssstttttttttt")}
	const rounds = 600
	rejected := 0
	for round := range rounds {
		rng := seed.Rand(2, round)
		points, bySubject := noise(rng, len(d.Groups)), noise(rng, 128)
		for i := range points {
			points[i] += 5*bySubject[d.Subjects[i][0]] + 50*float64(d.Strata[i][0])
		}
		if P(must(must(NewGroupTest(onLine(points...), d)).Sample(t.Context(), 99, rng)), 99, false) <= 0.2 {
			rejected++
		}
	}
	if rate := float64(rejected) / rounds; rate < 0.13 || rate > 0.25 {
		t.Errorf("rejected %v of true hypotheses at level 0.2", rate)
	}
}

// The hardest case for unequal numbers of scans: all variation is between scans, and the small group has the fewest.
// Weighing subjects equally is not enough here: alone, it rejects a tenth of the time.
func TestHoldsItsLevelWhenOneGroupHasMoreScans(t *testing.T) {
	var d design.Design
	for subject := range 24 {
		group, scans := "patient", 1
		if subject >= 5 {
			group, scans = "control", 4
		}
		for range scans {
			d.Groups, d.Subjects = append(d.Groups, group), append(d.Subjects, fmt.Sprint(subject))
		}
	}
	const rounds, dimensions = 1000, 10
	rejected := 0
	for round := range rounds {
		rng := seed.Rand(5, round)
		squared := make([]float64, len(d.Groups)*len(d.Groups))
		for range dimensions {
			floats.Add(squared, onLine(noise(rng, len(d.Groups))...))
		}
		if P(must(must(NewGroupTest(squared, d)).Sample(t.Context(), 99, rng)), 99, false) <= 0.05 {
			rejected++
		}
	}
	if rate := float64(rejected) / rounds; rate < 0.03 || rate > 0.07 {
		t.Errorf("rejected %v of true hypotheses at level 0.05", rate)
	}
}

func TestSubjectsWeighTheSame(t *testing.T) {
	once := must(NewGroupTest(onLine(1, 2, 4, 8), design.Design{Groups: letters("aabb")}))
	repeated := must(NewGroupTest(onLine(1, 1, 1, 2, 4, 8, 8, 8), design.Design{Groups: letters("aaaabbbb"), Subjects: letters("11123444")}))
	if once.statistic() != repeated.statistic() {
		t.Errorf("copies of scans move the statistic from %v to %v", once.statistic(), repeated.statistic())
	}
}

func (t *GroupTest) statistic() float64 { return t.observed.between / t.observed.within }

// One member that is far from the rest decides every labelling.
func TestManyMembers(t *testing.T) {
	const n, draws = 400, 2000
	points, groups := noise(seed.Rand(3), n), make([]string, n)
	for i := range groups {
		groups[i] = "aabbbccccc"[i%10:][:1]
	}
	points[0] = 1e4
	// It adds least to the pairs within groups when it is in the smallest, where a fifth of the labellings put it.
	test := must(NewGroupTest(onLine(points...), design.Design{Groups: groups}))
	if p := P(must(test.Sample(t.Context(), draws, seed.Rand(4))), draws, false); p > 0.24 {
		t.Errorf("in the smallest group: p is %v", p)
	}
	points[0], points[9] = points[9], points[0]
	test = must(NewGroupTest(onLine(points...), design.Design{Groups: groups}))
	if p := P(must(test.Sample(t.Context(), draws, seed.Rand(4))), draws, false); p < 0.45 {
		t.Errorf("in the largest group: p is %v", p)
	}
}

func TestGroupsWithoutSpread(t *testing.T) {
	test := must(NewGroupTest(onLine(0.1, 0.1, 0.1, 0.7, 0.7, 0.7), design.Design{Groups: letters("aaabbb")}))
	if extreme := must(test.Enumerate(t.Context())); extreme != 2 || !math.IsInf(test.statistic(), 1) {
		t.Errorf("statistic %v, with %d labellings as extreme", test.statistic(), extreme)
	}
}

func TestRefusesWhatCannotBeTested(t *testing.T) {
	for want, d := range map[string]design.Design{
		"the same label":    {Groups: letters("aaaa")},
		"no two members":    {Groups: letters("abcd")},
		"only one subject":  {Groups: letters("aabb"), Subjects: letters("1122")},
		"(--subjects)":      {Groups: letters("aabb"), Paired: true},
		"in several groups": {Groups: letters("aabb"), Subjects: letters("1212")},
		"in several strata": {Groups: letters("aabb"), Subjects: letters("1123"), Strata: letters("xyxy")},
		"no label can move": {Groups: letters("aabb"), Strata: letters("xxyy")},
		"3 subjects":        {Groups: letters("aabb"), Subjects: letters("123")},
		"differ in number":  {Groups: letters("aab")},
	} {
		if _, err := NewGroupTest(onLine(1, 2, 3, 4), d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkTenThousandPermutations(b *testing.B) {
	for _, groups := range []int{2, 3, 10} {
		b.Run(fmt.Sprint(groups, " groups"), func(b *testing.B) {
			var d design.Design
			for i := range 200 {
				d.Groups = append(d.Groups, fmt.Sprint(i%groups))
			}
			test := must(NewGroupTest(onLine(noise(seed.Rand(1), 200)...), d))
			for b.Loop() {
				must(test.Sample(b.Context(), 10000, seed.Rand(1)))
			}
		})
	}
}
