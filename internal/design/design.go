// Package design says which relabellings of a study's members a permutation test may try, and steps through them.
package design

import (
	"errors"
	"fmt"
	"slices"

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

// Layout is a design by its units, each of which is what one subject has in one group.
type Layout struct {
	// Members lists those that count for each unit, and Labels has each unit's group, which is below Groups.
	Members [][]int
	Labels  []int
	Groups  int
	strata  [][]int // the units of each
}

// Layout returns the design's units, or why it allows no test.
func (d Design) Layout() (Layout, error) {
	n := len(d.Groups)
	if len(d.Subjects) != 0 && len(d.Subjects) != n || len(d.Strata) != 0 && len(d.Strata) != n {
		return Layout{}, fmt.Errorf("there are %d labels, %d subjects and %d strata", n, len(d.Subjects), len(d.Strata))
	}
	if d.Paired && len(d.Subjects) == 0 {
		return Layout{}, errors.New("a paired test needs each member's subject (--subjects)")
	}
	groupOf, groups := clustering.Number(d.Groups)
	if groups < 2 {
		return Layout{}, errors.New("all members have the same label, and a test needs two groups")
	}
	if groups == n {
		return Layout{}, errors.New("no two members share a label, and a test needs pairs within a group")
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
			return Layout{}, fmt.Errorf("subject %q is in several groups; --paired compares groups within each subject", d.Subjects[i])
		} else if ok && other != u {
			return Layout{}, fmt.Errorf("subject %q is in several strata", d.Subjects[i])
		}
		units[i], seen[u.subject] = u, u
	}

	unitOf, count := clustering.Number(units)
	if count == groups {
		return Layout{}, errors.New("each group has only one subject, and a test needs pairs of subjects within a group; --subjects says which members are independent")
	}
	l := Layout{Members: clustering.Members(unitOf), Groups: groups}
	var strata []stratum
	for _, members := range l.Members {
		first := units[members[0]]
		l.Labels, strata = append(l.Labels, first.group), append(strata, first.stratum)
	}
	stratumOf, _ := clustering.Number(strata)
	l.strata = clustering.Members(stratumOf)
	if l.Labellings() < 2 {
		return Layout{}, errors.New("no label can move: each stratum, or each subject of a paired test, is in one group only")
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
func (l Layout) balance(units []int) {
	groupOf, groups := clustering.Number(clustering.Pick(l.Labels, units))
	byGroup, noise, most := clustering.Members(groupOf), make([]float64, groups), 0
	for _, u := range units {
		most = max(most, len(l.Members[u]))
	}
	for ; most > 1; most-- {
		clear(noise)
		for at, g := range groupOf {
			noise[g] += 1 / float64(min(most, len(l.Members[units[at]]))*len(byGroup[g]))
		}
		if slices.Max(noise) <= noiseTolerance*slices.Min(noise) {
			break
		}
	}
	for _, u := range units {
		l.Members[u] = l.Members[u][:min(most, len(l.Members[u]))]
	}
}

// LeftOut returns the members, ascending, that a test skips because their group has more for each subject than another.
func (d Design) LeftOut() (members []int, err error) {
	l, err := d.Layout()
	if err != nil {
		return nil, err
	}
	counts := make([]bool, len(d.Groups))
	for _, i := range slices.Concat(l.Members...) {
		counts[i] = true
	}
	for i := range counts {
		if !counts[i] {
			members = append(members, i)
		}
	}
	return members, nil
}
