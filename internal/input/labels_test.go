package input

import (
	"fmt"
	"os"
	"testing"

	"github.com/connectome/connectome/internal/arrayio"
)

func expectLabels(t *testing.T, l *loaded, text, column, want string) {
	t.Helper()
	must(0, os.WriteFile("table.txt", []byte(text), 0o600))
	got, err := l.LabelBy(withKey("table.txt", column))
	check(t, text, fmt.Sprint(got.Labels, got.Subjects), err, want)
}

func TestFilesMatchIDs(t *testing.T) {
	inFolder(t, "d/sub-1_ses-1.csv", graph, "d/sub-1_ses-2.csv", graph, "d/sub-10.1D", graph)
	l := must(load(t, "d", Options{}, Needs{}))
	const want = "[a a b] [sub-1 sub-1 sub-10]"
	for _, c := range []struct{ text, column, want string }{
		{"participant_id\tgroup\nsub-10\tb\nsub-2\tn/a\nsub-1\ta\n", "", want},
		{"\ufeffStudy 3;;\nExported;today;\n\nAge;Subject;GROUP\r\n1;sub-10;b\r\n;;\r\n2;sub-1;a\r\n", "group", want},
		{"sub-10,b\nsub-1,a\n", "", want},
		{"scan group\nsub-10 b\nsub-1 a\n", "", want},
		{"\"group\"\n\"sub-10\" \"b\"\n\"sub-1\" \"a\"\n", "", want},
		{",id,group\n0,sub-10,b\n1,sub-1,a\n", "", want},
		{"id,group\nSUB-10,b\nSub-1,a\n", "", "[a a b] [Sub-1 Sub-1 SUB-10]"},
		{"id,group\nsub-1,a\nsub-1_ses-2,c\nsub-10.1D,b\n", "", "[a c b] [sub-1 sub-1_ses-2 sub-10.1D]"},
		{"id,group\nsub-1,a\n", "", "!no row for d/sub-10.1D"},
		{"id,group\nsub-1,a\nsub-10,n/a\n", "", "!line 3 (sub-10) has no label"},
		{"id,group,sex\nsub-1,a,f\nsub-10,b,m\n", "", `!several columns that could be the labels: "group", "sex"`},
		{"id,group\nsub-1,a\nsub-10,b\n", "sex", `!no column "sex"`},
		{"id,group\nsub-1,a\nsub-10,b\nsub-1,b\n", "", "!gives sub-1 two labels"},
		{"id,group\nsub-1,control\nsub-10,Control\n", "", `!"control" (line 2) and "Control" (line 3)`},
		{"id,group\nsub-1,AA\nsub-10,Aa\n", "", "[AA AA Aa] [sub-1 sub-1 sub-10]"},
		{"id,group\nsub-1,a\nsub-10,b,c\n", "", "!line 3 has 3 cells"},
	} {
		expectLabels(t, l, c.text, c.column, c.want)
	}
}

func TestFoldersMatchIDsWhenFilesShareAName(t *testing.T) {
	inFolder(t, "dose-1/fc.csv", graph, "dose-1.5/fc.csv", graph)
	l := must(load(t, "dose-1 dose-1.5", Options{}, Needs{}))
	expectLabels(t, l, "id,group\ndose-1.5,b\ndose-1,a\n", "", "[a b] [dose-1 dose-1.5]")
	expectLabels(t, l, "id,group\ndose-1,a\n", "", "!no row for dose-1.5")
}

func TestStacksMatchRowsInOrder(t *testing.T) {
	inFolder(t)
	must(0, arrayio.Save("s.npz", ramp("graphs", 3, 2, 2), arrayio.Slice("y", []float32{1, 0.1, 1})))
	l := must(load(t, "s.npz", Options{}, Needs{}))
	for _, c := range []struct{ text, want string }{
		{"group\na\nb\na\n", "[a b a] [1 2 3]"},
		{"a\nb\na\n", "[a b a] [1 2 3]"},
		{"mild case\nsevere case\nmild case\n", "[mild case severe case mild case] [1 2 3]"},
		{"subject,group\np,a\np,a\nq,b\n", "[a a b] [p p q]"},
		{"name,cluster\ns.npz[2],c\ns.npz[1],b\ns.npz[0],a\n", "[a b c] [s.npz[0] s.npz[1] s.npz[2]]"},
		{"group\na\nb\n", "!2 rows below its header (group), for the 3 members"},
		{"a\nb\na\nb\n", "!4 rows"},
	} {
		expectLabels(t, l, c.text, "", c.want)
	}
	got, err := l.LabelBy("s.npz:y")
	check(t, "a vector", fmt.Sprint(got.Labels), err, "[1 0.1 1]")
}

func TestWindowsShareTheirSubject(t *testing.T) {
	inFolder(t)
	must(0, arrayio.Save("p.npy", ramp("", 6, 2)))
	must(0, arrayio.Save("q.npy", ramp("", 7, 2)))
	windows := Options{Activations: true, Window: 3}
	l := must(load(t, "p.npy q.npy", windows, Needs{}))
	expectLabels(t, l, "id,group\nq,b\np,a\n", "", "[a a b b] [p p q q]")
	got, err := l.Label([]string{"a", "b"})
	check(t, "values", fmt.Sprint(got), err, "{[a a b b] [1 1 2 2]}")
	expectLabels(t, must(load(t, "p.npy", windows, Needs{})), "state\nrest\ntask\n", "", "[rest task] [1 1]")
}
