package input

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/seed"
)

const (
	// leastSamples is the fewest that say anything: any two samples give correlations of 1.
	leastSamples = 3
	// mostSampleRatio is how unequal sample counts may be. The noise floor of |r| falls as 1/sqrt(N), so beyond it members
	// would group by N.
	mostSampleRatio = 1.5
)

func (d *draft) samples() int { return d.values.Shape[0] }

// part returns the draft of some of d's samples.
func (d draft) part(suffix string, values *arrayio.Array) *draft {
	d.name, d.origin, d.values = d.name+suffix, d.origin+suffix, values
	return &d
}

// concat pools every draft's samples.
func (l *loader) concat() error {
	if !l.Concat || len(l.drafts) == 1 {
		return nil
	}
	first := l.drafts[0]
	pooled := *first
	pooled.sampleLabels, pooled.stacked = nil, false
	for _, d := range l.drafts {
		if d.size != first.size {
			return fmt.Errorf("%s has %d neurons and %s has %d, so --concat cannot pool them", first.origin, first.size, d.origin, d.size)
		}
		if d.sampleLabels != nil || first.sampleLabels != nil {
			if err := l.checkSampleLabels(d, d.sampleLabels); err != nil {
				return err
			}
		}
		pooled.sampleLabels = append(pooled.sampleLabels, d.sampleLabels...)
	}
	if err := l.refuseAllGaps(); err != nil {
		return err
	}
	more := fmt.Sprintf(" and %d more", len(l.drafts)-1)
	pooled.name, pooled.origin, pooled.subject = first.name+more, first.origin+more, first.name+more
	var err error
	if pooled.values, err = join(pooled.origin, each(l.drafts, func(d *draft) *arrayio.Array { return d.values }), 0); err != nil {
		return err
	}
	l.drafts = []*draft{&pooled}
	l.notes.add("", "pooled: %d samples x %d neurons", pooled.samples(), pooled.size)
	return nil
}

func (l *loader) checkSampleLabels(d *draft, labels []string) error {
	if labels == nil {
		return fmt.Errorf("--split %s is neither a key of %s nor a file", l.Split, d.path)
	}
	if len(labels) != d.samples() {
		return fmt.Errorf("%s has %d samples, and --split %s has %d labels", d.origin, d.samples(), l.Split, len(labels))
	}
	if i := slices.IndexFunc(labels, arrayio.IsGap); i >= 0 {
		return fmt.Errorf("--split %s has no label for sample %d of %s", l.Split, i+1, d.origin)
	}
	return nil
}

// split makes a member of each label's samples, in the labels' natural order.
func (l *loader) split() error {
	if !l.splits() {
		return nil
	}
	if err := l.refuseAllGaps(); err != nil {
		return err
	}
	var parts []*draft
	shared := l.SplitLabels
	for _, d := range l.drafts {
		labels := d.sampleLabels
		if path, _ := arrayio.SplitSuffix(l.Split); labels == nil && shared == nil && exists(path) {
			found, err := LabelsInOrder(l.Split, d.samples(), "samples of "+d.origin)
			if err != nil {
				return err
			}
			shared = found.Labels
		}
		if labels == nil {
			labels = shared
		}
		if err := l.checkSampleLabels(d, labels); err != nil {
			return err
		}
		rows := map[string][]int{}
		for i, label := range labels {
			rows[label] = append(rows[label], i)
		}
		if len(parts)+len(rows) > MaxMembers {
			return errTooManyMembers
		}
		whole, err := reshape(d.values, d.samples(), d.size)
		if err != nil {
			return err
		}
		for _, label := range slices.SortedFunc(maps.Keys(rows), arrayio.CompareNatural) {
			values, err := take(whole, rows[label], nil, bothTriangles)
			if err != nil {
				return err
			}
			part := d.part("[label="+label+"]", values)
			part.class, parts = label, append(parts, part)
		}
	}
	l.drafts = parts
	fewest, most := l.sampleExtremes()
	l.notes.add("", "split by label into %d members of %d to %d samples", len(parts), fewest.samples(), most.samples())
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// slide makes a member of each whole window. The windows of one series share its memory.
func (l *loader) slide() error {
	if l.Window == 0 {
		return nil
	}
	if err := l.refuseAllGaps(); err != nil {
		return err
	}
	var windows []*draft
	for _, d := range l.drafts {
		if d.samples() < l.Window {
			return fmt.Errorf("%s has %d samples, fewer than --window %d", d.origin, d.samples(), l.Window)
		}
		whole, err := reshape(d.values, d.samples(), d.size)
		if err != nil {
			return err
		}
		for from := 0; from+l.Window <= d.samples(); from += min(cmp.Or(l.Step, l.Window), d.samples()) {
			if len(windows) == MaxMembers {
				return errTooManyMembers
			}
			windows = append(windows, d.part(fmt.Sprintf("[%d:%d]", from, from+l.Window), whole.Slice(0, from, from+l.Window)))
		}
	}
	l.drafts = windows
	l.notes.add("", "%d windows of %d samples, %d apart", len(windows), l.Window, cmp.Or(l.Step, l.Window))
	return nil
}

func (l *loader) sampleExtremes() (fewest, most *draft) {
	bySamples := func(a, b *draft) int { return cmp.Compare(a.samples(), b.samples()) }
	return slices.MinFunc(l.drafts, bySamples), slices.MaxFunc(l.drafts, bySamples)
}

// levelSamples checks the members' numbers of samples, and cuts them to the least on request.
func (l *loader) levelSamples() error {
	if !l.Activations {
		return nil
	}
	fewest, most := l.sampleExtremes()
	least := fewest.samples()
	switch {
	case least < leastSamples:
		return fmt.Errorf("%s has %d samples x %d neurons, and a correlation needs at least %d samples", fewest.origin, least, fewest.size, leastSamples)
	case l.Samples == "equal" && most.samples() > least:
		l.notes.add("", "every member is thinned to %d samples, spread over all of its own; for time series, use --samples first", least)
		return l.forEach(func(d *draft) error { return l.thin(d, least) })
	case l.Samples == "first" && most.samples() > least:
		for _, d := range l.drafts {
			d.values = d.values.Slice(0, 0, least)
		}
		l.notes.add("", "every member is cut to its first %d samples", least)
	case l.Samples == "" && l.needs.EqualSamples && float64(most.samples()) > mostSampleRatio*float64(least):
		return fmt.Errorf("%s has %d samples and %s has %d. Fewer samples give larger correlations by chance, so groups would form by sample count: choose --samples equal to use %d from all over each, --samples first for time series, or --samples all",
			fewest.origin, least, most.origin, most.samples(), least)
	}
	return nil
}

// thin keeps one sample from each of count equal stretches, so that classes keep their shares if the samples are sorted by
// them. It draws the sample, since a fixed stride would lose classes that take turns.
func (l *loader) thin(d *draft, count int) error {
	total := d.samples()
	if total == count {
		return nil
	}
	_, err := l.refuseGaps(d, nil)
	if err != nil {
		return err
	}
	r := seed.Rand(0, "samples")
	rows := each(indices(count), func(i int) int {
		from, to := i*total/count, (i+1)*total/count
		return from + r.IntN(to-from)
	})
	d.values, err = take(d.values, rows, nil, bothTriangles)
	return err
}
