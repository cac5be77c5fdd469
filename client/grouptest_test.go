package client

import (
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/input"
)

func TestSubjectsAreFoundInIDsAndNames(t *testing.T) {
	ids := []string{"sub-1_ses-1", "func/sub-1_run-2", "3", "4", "5", "6", "club-sub-7_a"}
	names := []string{"a.npy", "b.npy", "sub-2_ses-1.npy", "sub-2/ses-2/fc.npy", "sub-all_fc.npy[0]", "sub-all_fc.npy[1]", "c.npy"}
	want := []string{"sub-1", "sub-1", "sub-2", "sub-2", "5", "6", "club-sub-7_a"}
	if got, err := (Labels{}).subjects(&input.Set{Subjects: names}, input.Labeling{Subjects: ids}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
