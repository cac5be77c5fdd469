package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/atomicfile"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// comparisonFlags belong to the commands that take any method.
type comparisonFlags struct {
	Method     wordFlag[pb.Method]     `group:"Method" help:"top (default), balanced, layers, adj, or on Rips diagrams bd, wd, swk, hk, pi." placeholder:"NAME"`
	Part       wordFlag[pb.Part]       `group:"Method" help:"Compare births, deaths or both (default), under top and balanced." placeholder:"NAME"`
	RipsMetric wordFlag[pb.RipsMetric] `group:"Method" help:"How the Rips methods turn weights into distances: correlation (default), distance or shortest-path." placeholder:"NAME"`
	GroundNorm normFlag                `group:"Method" help:"The norm between two bars, under bd (default: inf) and wd (default: 2)." placeholder:"P"`
}

func (f *comparisonFlags) comparison() client.Comparison {
	return client.Comparison{
		Method: f.Method.value, Part: f.Part.value,
		Rips: &pb.RipsOptions{Metric: f.RipsMetric.value, GroundNorm: float64(f.GroundNorm)},
	}
}

// groupingFlags belong to cluster and test, where only wd has a choice of order.
type groupingFlags struct {
	comparisonFlags
	Order normFlag `group:"Method" help:"The order of wd: a number from 1 up, or inf (default: 1)." placeholder:"P"`
}

func (f *groupingFlags) comparison() client.Comparison {
	c := f.comparisonFlags.comparison()
	c.Rips.Order = float64(f.Order)
	return c
}

// A normFlag is the p of a p-norm, or 0 if it was not given.
type normFlag float64

func (f *normFlag) UnmarshalText(text []byte) error {
	p, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !(p >= 1) {
		return fmt.Errorf("%q is neither a number from 1 up nor inf", text)
	}
	*f = normFlag(p)
	return nil
}

// A countFlag is at least 1, or 0 if it was not given.
type countFlag int

func (f *countFlag) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 1 {
		return fmt.Errorf("%q is not a whole number from 1 up", text)
	}
	*f = countFlag(n)
	return nil
}

// A plotFile is the name of an SVG or PNG file, or empty.
type plotFile string

func (f *plotFile) UnmarshalText(text []byte) error {
	*f = plotFile(text)
	_, err := report.FormatOf(string(text))
	return err
}

// write draws the figure, if a file was named.
func (f plotFile) write(figure func() report.Figure) error {
	if f == "" {
		return nil
	}
	format, _ := report.FormatOf(string(f)) // the flag has passed
	return atomicfile.Write(string(f), 0o666, func(w io.Writer) error { return figure().Write(w, format) })
}

// A csvFile is the name of a CSV file, or empty.
type csvFile string

func isCSV(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }

func (f *csvFile) UnmarshalText(text []byte) error {
	if *f = csvFile(text); !isCSV(string(text)) {
		return fmt.Errorf("%s: the name must end in .csv", text)
	}
	return nil
}

// write saves the table, if a file was named.
func (f csvFile) write(build func() *pb.Table) error {
	if f == "" {
		return nil
	}
	return atomicfile.Write(string(f), 0o666, func(w io.Writer) error { return table.WriteCSV(w, build()) })
}

// writeMatrix saves m a row at a time, if a file was named. With names it has a header, and each row starts with its own.
func (f csvFile) writeMatrix(m *mat.SymDense, names []string) error {
	if f == "" {
		return nil
	}
	return atomicfile.Write(string(f), 0o666, func(w io.Writer) (err error) {
		if names != nil {
			err = table.WriteCSV(w, table.New("", append([]string{""}, names...)...))
		}
		for i := 0; i < m.SymmetricDim() && err == nil; i++ {
			row := &pb.Row{}
			if names != nil {
				row.Cells = append(row.Cells, names[i])
			}
			for _, v := range m.RawSymmetric().Data[i*m.SymmetricDim():][:m.SymmetricDim()] {
				row.Cells = append(row.Cells, strconv.FormatFloat(v, 'g', -1, 64))
			}
			err = table.WriteCSV(w, &pb.Table{Rows: []*pb.Row{row}})
		}
		return err
	})
}

// An outputFile is CSV or holds arrays, as its name says.
type outputFile struct {
	csv    csvFile
	arrays string
}

func (f *outputFile) UnmarshalText(text []byte) error {
	if isCSV(string(text)) {
		f.csv = csvFile(text)
	} else if f.arrays = string(text); arrayio.CheckSave(f.arrays, 1) != nil {
		return fmt.Errorf("%s: the name must end in .npy, .npz, .safetensors or .csv", text)
	}
	return nil
}

func (f outputFile) path() string { return cmp.Or(string(f.csv), f.arrays) }

// short keeps the digits that a person reads. JSON and files have them all.
func short(v float64) string { return strconv.FormatFloat(v, 'g', 7, 64) }

func summaryTable(title string) *pb.Table { return table.New(title, "", "count", "sum", "min", "max") }

func addSummary(t *pb.Table, name string, s client.Summary) {
	table.Add(t, name, s.Count, strconv.FormatFloat(s.Sum, 'g', 12, 64), short(s.Min), short(s.Max))
}
