package client

import (
	"context"
	"errors"

	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/design"
	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// TestOptions adjust [Client.Test].
type TestOptions struct {
	Comparison
	// Labels has the groups. They default to those of Inputs.Split, and the test is then paired.
	Labels Labels
	// Subjects says whose each member is: a subject's members of one group move together, and weigh as one.
	// The default is the column of Labels' table with a title such as participant_id or subject. Without one, a subject has
	// the members that match one row or name one BIDS subject (sub-01_ses-1, sub-01_ses-2), and the windows of one source.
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
	// Between and Within are the mean squared distances of the pairs of subjects in different groups, and in the same group.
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
	// LeftOut names the members that did not count, because their group has more for each subject than another.
	LeftOut []string `json:"left_out,omitempty"`
}

// Test asks whether members of different groups are farther apart than members of one, by permuting the labels.
func (c *Client) Test(ctx context.Context, in Inputs, o TestOptions) (*GroupTest, error) {
	needs := input.Needs{Aligned: o.aligned(), EqualSamples: true, Tables: tablesOf(o.Labels, o.Subjects, o.Strata)}
	return analyse(ctx, c, in, needs, "", func(s Session, set *input.Set) (*GroupTest, error) {
		d, err := o.design(set)
		if err != nil {
			return nil, err
		}
		spec := &pb.GroupTestJob{Comparison: o.of(set), Design: d, Permutations: int64(o.Permutations), Seed: o.Seed, Embed: o.Embed}
		answer, err := execute[*pb.GroupTestResult](ctx, s, spec)
		if err != nil {
			return nil, err
		}
		result := &GroupTest{
			Members: c.describe(set, answer.GetNotes()), Statistic: answer.GetBetween() / answer.GetWithin(), P: answer.GetP(),
			Between: answer.GetBetween(), Within: answer.GetWithin(),
			Permutations: int(answer.GetPermutations()), Extreme: int(answer.GetExtreme()), Exact: answer.GetExact(), Paired: d.GetPaired(),
			Labels: d.GetGroups(), Subjects: d.GetSubjects(), Embedding: pointsOf(answer.GetEmbedding()),
		}
		leftOut, err := design.Design{Groups: d.GetGroups(), Subjects: d.GetSubjects(), Strata: d.GetStrata(), Paired: d.GetPaired()}.LeftOut()
		if leftOut != nil {
			result.LeftOut = clustering.Pick(result.Names, leftOut)
			c.notef("one group has more scans or windows for each subject than another, which would bias the test, so it leaves out %s", listSome(result.LeftOut, 3))
		}
		return result, err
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
	var subjects, strata input.Labeling
	if o.Subjects.given() {
		subjects, err = o.Subjects.of(set)
	} else {
		subjects.Labels, err = set.FindSubjects(o.Labels.Table, groups)
	}
	if err == nil && o.Strata.given() {
		strata, err = o.Strata.of(set)
	}
	return &pb.Design{Groups: groups.Labels, Subjects: subjects.Labels, Strata: strata.Labels, Paired: o.Paired || !o.Labels.given()}, err
}
