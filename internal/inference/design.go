// Package inference tests whether groups of members differ, by permuting their labels.
package inference

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/connectome/connectome/internal/clustering"
)

// Design says which labellings are as likely as the observed one if the groups do not differ.
type Design struct {
	// Groups holds each member's label.
	Groups []string
	// Subjects, if given, holds each member's subject. A subject's members of one group move together, and weigh as one.
	Subjects []string
	// Strata, if given, holds each member's stratum. Labels move only within one.
	Strata []string
	// Paired moves labels only within a subject.
	Paired bool
}

// A layout is a design by its units, each of which is what one subject has in one group.
type layout struct {
	members [][]int // those that count for each unit
	labels  []int   // by unit
	strata  [][]int // the units of each
	groups  int
}

func (d Design) layout() (layout, error) {
	n := len(d.Groups)
	if len(d.Subjects) != 0 && len(d.Subjects) != n || len(d.Strata) != 0 && len(d.Strata) != n {
		return layout{}, fmt.Errorf("there are %d labels, %d subjects and %d strata", n, len(d.Subjects), len(d.Strata))
	}
	if d.Paired && len(d.Subjects) == 0 {
		return layout{}, errors.New("a paired test needs each member's subject (--subjects)")
	}
	groupOf, groups := clustering.Number(d.Groups)
	if groups < 2 {
		return layout{}, errors.New("all members have the same label, and a test needs two groups")
	}
	if groups == n {
		return layout{}, errors.New("no two members share a label, and a test needs pairs within a group")
	}

	type stratum struct{ name, subject string }
	type unit struct {
		stratum
		subject, group int
	}
	subjectOf, _ := clustering.Number(d.Subjects)
	units, seen := make([]unit, n), map[int]unit{}
	for i := range units {
		u := unit{subject: i, group: groupOf[i]}
		if len(d.Subjects) > 0 {
			u.subject = subjectOf[i]
		}
		if len(d.Strata) > 0 {
			u.name = d.Strata[i]
		}
		if d.Paired {
			u.stratum.subject = d.Subjects[i]
		} else if other, ok := seen[u.subject]; ok && other.group != u.group {
			return layout{}, fmt.Errorf("subject %q is in several groups; --paired compares groups within each subject", d.Subjects[i])
		} else if ok && other != u {
			return layout{}, fmt.Errorf("subject %q is in several strata", d.Subjects[i])
		}
		units[i], seen[u.subject] = u, u
	}

	unitOf, count := clustering.Number(units)
	if count == groups {
		return layout{}, errors.New("each group has only one subject, and a test needs pairs of subjects within a group; --subjects says which members are independent")
	}
	l := layout{members: clustering.Members(unitOf), groups: groups}
	var strata []stratum
	for _, members := range l.members {
		first := units[members[0]]
		l.labels, strata = append(l.labels, first.group), append(strata, first.stratum)
	}
	stratumOf, _ := clustering.Number(strata)
	l.strata = clustering.Members(stratumOf)
	if l.labellings() < 2 {
		return layout{}, errors.New("no label can move: each stratum, or each subject of a paired test, is in one group only")
	}
	for _, units := range l.strata {
		l.balance(units)
	}
	return l, nil
}

// noiseTolerance is how many times noisier one group's units may be than another's, in variance.
const noiseTolerance = 1.1

// balance caps the members of a stratum's units at the greatest number that leaves its groups about equally noisy.
// A mean over more scans varies less, and a permutation test would take that for a difference between the groups.
func (l layout) balance(units []int) {
	groupOf, groups := clustering.Number(clustering.Pick(l.labels, units))
	byGroup, noise, most := clustering.Members(groupOf), make([]float64, groups), 0
	for _, u := range units {
		most = max(most, len(l.members[u]))
	}
	for ; most > 1; most-- {
		clear(noise)
		for at, g := range groupOf {
			noise[g] += 1 / float64(min(most, len(l.members[units[at]]))*len(byGroup[g]))
		}
		if slices.Max(noise) <= noiseTolerance*slices.Min(noise) {
			break
		}
	}
	for _, u := range units {
		l.members[u] = l.members[u][:min(most, len(l.members[u]))]
	}
}

// LeftOut returns the members, ascending, that a test skips because their group has more for each subject than another.
func (d Design) LeftOut() (members []int, err error) {
	l, err := d.layout()
	if err != nil {
		return nil, err
	}
	counts := make([]bool, len(d.Groups))
	for _, i := range slices.Concat(l.members...) {
		counts[i] = true
	}
	for i := range counts {
		if !counts[i] {
			members = append(members, i)
		}
	}
	return members, nil
}

// Labellings returns how many distinct labellings the design allows, which may be +Inf, or why it allows no test.
func (d Design) Labellings() (float64, error) {
	l, err := d.layout()
	return l.labellings(), err
}

// labellings is exact as far as anyone would enumerate.
func (l layout) labellings() float64 {
	var logarithm float64
	for _, units := range l.strata {
		sizes, left := make([]float64, l.groups), float64(len(units))
		for _, u := range units {
			sizes[l.labels[u]]++
		}
		for _, size := range sizes {
			logarithm += combin.LogGeneralizedBinomial(left, size)
			left -= size
		}
	}
	return math.Round(math.Exp(logarithm))
}

// shuffle draws a labelling.
func (l layout) shuffle(labels []int, rng *rand.Rand) {
	for _, units := range l.strata {
		for i := len(units) - 1; i > 0; i-- {
			a, b := units[i], units[rng.IntN(i+1)]
			labels[a], labels[b] = labels[b], labels[a]
		}
	}
}

// advance steps to the next labelling. They form one cycle, like the readings of an odometer whose wheels are the strata.
func (l layout) advance(labels []int) {
	for _, units := range l.strata {
		swap := func(i, j int) { labels[units[i]], labels[units[j]] = labels[units[j]], labels[units[i]] }
		tail := len(units) - 1
		for tail > 0 && labels[units[tail-1]] >= labels[units[tail]] {
			tail--
		}
		for i, j := tail, len(units)-1; i < j; i, j = i+1, j-1 {
			swap(i, j)
		}
		if tail > 0 {
			pivot := labels[units[tail-1]]
			swap(tail-1, tail+slices.IndexFunc(units[tail:], func(u int) bool { return labels[u] > pivot }))
			return
		}
	}
}
