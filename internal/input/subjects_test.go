package input

import (
	"fmt"
	"os"
	"slices"
	"testing"
)

func TestSubjectsAreFoundInIDsAndNames(t *testing.T) {
	ids := []string{"sub-1_ses-1", "func/sub-1_run-2", "3", "4", "5", "6", "club-sub-7_a"}
	names := []string{"a.npy", "b.npy", "sub-2_ses-1.npy", "sub-2/ses-2/fc.npy", "sub-all_fc.npy[0]", "sub-all_fc.npy[1]", "c.npy"}
	want := []string{"sub-1", "sub-1", "sub-2", "sub-2", "5", "6", "club-sub-7_a"}
	if got, err := (&Set{Subjects: names}).FindSubjects("", Labeling{Subjects: ids}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFaultyColumnOfSubjectsIsNotPassedOver(t *testing.T) {
	inFolder(t, "a.csv", graph, "b.csv", graph, "c.csv", graph)
	l := must(load(t, "a.csv b.csv c.csv", Options{}, Needs{}))
	for second, want := range map[string]string{"ann": "[ann ann bob]", "Ann": "!look like one", "n/a": "!line 3 (b) has no label"} {
		must(0, os.WriteFile("t.csv", []byte("file,subject,group\na,ann,x\nb,"+second+",x\nc,bob,y\n"), 0o600))
		got, err := l.FindSubjects("t.csv:group", must(l.LabelBy("t.csv:group")))
		check(t, second, fmt.Sprint(got), err, want)
	}
}
