package client

import (
	"context"
	"errors"
	"strings"

	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// TestOptions adjust [Client.Test].
type TestOptions struct {
	Comparison
	// Labels has the groups. They default to those of Inputs.Split, and the test is then paired.
	Labels Labels
	// Subjects says whose each member is: a subject's members of one group move together.
	// By default a subject has the members that match one row of Labels, or rows whose ids start with one BIDS subject
	// (sub-01_ses-1 and sub-01_ses-2), and the windows of one source.
	Subjects Labels
	// Strata, if given, lets labels move only within a stratum.
	Strata Labels
	// Paired lets labels move only within a subject.
	Paired bool
	// Permutations is how many labellings to draw. 0 means 10,000. If there are no more than that, all are tried.
	Permutations int
	// Seed picks them. The command line's default is 1.
	Seed uint64
	// Embed asks for the members' places in the plane.
	Embed bool
}

// GroupTest is the result of [Client.Test].
type GroupTest struct {
	Members
	// Statistic is Between over Within, and so infinite if the members of each group coincide.
	Statistic float64 `json:"-"`
	P         float64 `json:"p"`
	// Between and Within are the mean squared distances of the pairs in different groups, and in the same group.
	Between float64 `json:"between"`
	Within  float64 `json:"within"`
	// Permutations is how many labellings were tried, and Extreme how many were at least as extreme as the observed one.
	Permutations int `json:"permutations"`
	Extreme      int `json:"extreme"`
	// Exact says that they were all there are.
	Exact  bool `json:"exact"`
	Paired bool `json:"paired"`
	// Labels, Subjects and Embedding are by member.
	Labels    []string `json:"labels"`
	Subjects  []string `json:"subjects"`
	Embedding []Point  `json:"embedding,omitempty"`
}

// Test asks whether members of different groups are farther apart than members of one, by permuting the labels.
func (c *Client) Test(ctx context.Context, in Inputs, o TestOptions) (*GroupTest, error) {
	needs := input.Needs{Aligned: o.aligned(), EqualSamples: true, Tables: tablesOf(o.Labels, o.Subjects, o.Strata)}
	return analyse(ctx, c, in, needs, "", func(s Session, set *input.Set) (*GroupTest, error) {
		design, err := o.design(set)
		if err != nil {
			return nil, err
		}
		spec := &pb.GroupTestJob{Comparison: o.of(set), Design: design, Permutations: int64(o.Permutations), Seed: o.Seed, Embed: o.Embed}
		answer, err := execute[*pb.GroupTestResult](ctx, s, spec)
		if err != nil {
			return nil, err
		}
		return &GroupTest{
			Members: c.describe(set, answer.GetNotes()), Statistic: answer.GetBetween() / answer.GetWithin(), P: answer.GetP(),
			Between: answer.GetBetween(), Within: answer.GetWithin(),
			Permutations: int(answer.GetPermutations()), Extreme: int(answer.GetExtreme()), Exact: answer.GetExact(), Paired: design.GetPaired(),
			Labels: design.GetGroups(), Subjects: design.GetSubjects(), Embedding: pointsOf(answer.GetEmbedding()),
		}, nil
	})
}

func (o TestOptions) design(set *input.Set) (*pb.Design, error) {
	groups, err := o.Labels.orClasses(set)
	if err != nil {
		return nil, err
	}
	if groups.Labels == nil {
		return nil, errors.New("a test needs each member's group (--labels)")
	}
	subjects, strata := input.Labeling{Labels: bidsSubjects(groups.Subjects)}, input.Labeling{}
	if o.Subjects.given() {
		subjects, err = o.Subjects.of(set)
	}
	if err == nil && o.Strata.given() {
		strata, err = o.Strata.of(set)
	}
	return &pb.Design{Groups: groups.Labels, Subjects: subjects.Labels, Strata: strata.Labels, Paired: o.Paired || !o.Labels.given()}, err
}

// bidsSubjects cuts each id such as sub-01_ses-1 to its subject.
func bidsSubjects(ids []string) []string {
	subjects := make([]string, len(ids))
	for i, id := range ids {
		if subjects[i] = id; strings.HasPrefix(id, "sub-") {
			subjects[i], _, _ = strings.Cut(id, "_")
		}
	}
	return subjects
}
