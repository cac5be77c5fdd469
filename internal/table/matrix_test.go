package table

import (
	"fmt"
	"strings"
	"testing"
)

func TestMatrixIsWrittenAsItsTableWouldBe(t *testing.T) {
	const n = 401 // several bands
	names, rows := []string{"=1+1", `a,"b"`, "", "two\nlines"}, make([][]float64, n)
	for len(names) < n {
		names = append(names, fmt.Sprint("node", len(names)))
	}
	whole := New("", append([]string{""}, names...)...)
	for i := range rows {
		cells := []any{names[i]}
		for j := range n {
			rows[i] = append(rows[i], float64(i-j)/7)
			cells = append(cells, rows[i][j])
		}
		Add(whole, cells...)
	}
	var got, want strings.Builder
	if err := WriteCSV(&want, whole); err != nil {
		t.Fatal(err)
	}
	if err := WriteMatrixCSV(&got, rows, names); err != nil || got.String() != want.String() {
		t.Errorf("error %v, and the text starts\n%.200s", err, got.String())
	}
}
