package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/atomicfile"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// writeFile replaces the file at path with what fill writes, unless path is empty.
func writeFile(path string, fill func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	return atomicfile.Write(path, 0o666, fill)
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
	format, _ := report.FormatOf(string(f)) // the flag has passed
	return writeFile(string(f), func(w io.Writer) error { return figure().Write(w, format) })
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
	return writeFile(string(f), func(w io.Writer) error { return table.WriteCSV(w, build()) })
}

// writeMatrix saves m, if a file was named. With names it has a header, and each row starts with its own.
func (f csvFile) writeMatrix(m *mat.SymDense, names []string) error {
	return writeFile(string(f), func(w io.Writer) error { return table.WriteMatrixCSV(w, rowsOf(m), names) })
}

// rowsOf takes a matrix from the client, which fills both triangles.
func rowsOf(m *mat.SymDense) [][]float64 {
	if m == nil {
		return nil
	}
	return slices.Collect(slices.Chunk(m.RawSymmetric().Data, m.SymmetricDim()))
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
