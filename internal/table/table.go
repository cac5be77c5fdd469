// Package table builds tables and writes them for terminals, spreadsheets and LaTeX. In each, a user's text stays text.
package table

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// New starts a table.
func New(title string, columns ...string) *pb.Table { return &pb.Table{Title: title, Columns: columns} }

// Add appends a row. Numbers keep every digit; format one first to show fewer.
func Add(t *pb.Table, cells ...any) {
	row := &pb.Row{Cells: make([]string, len(cells))}
	for i, cell := range cells {
		row.Cells[i] = fmt.Sprint(cell)
	}
	t.Rows = append(t.Rows, row)
}

// lines returns the header, if there is one, and the rows, with escape applied to every cell.
func lines(t *pb.Table, escape func(string) string) [][]string {
	var all [][]string
	if len(t.GetColumns()) > 0 {
		all = append(all, slices.Clone(t.GetColumns()))
	}
	for _, row := range t.GetRows() {
		all = append(all, slices.Clone(row.GetCells()))
	}
	for _, line := range all {
		for i, cell := range line {
			line[i] = escape(cell)
		}
	}
	return all
}

// Printable replaces the control characters in text, which a terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// WriteText writes the title and aligned columns.
func WriteText(w io.Writer, t *pb.Table) error {
	buffered := bufio.NewWriter(w) // tabwriter makes a write of each cell and of its padding
	aligned := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	if t.GetTitle() != "" {
		fmt.Fprintln(aligned, Printable(t.GetTitle()))
	}
	for _, line := range lines(t, Printable) {
		fmt.Fprintln(aligned, strings.Join(line, "\t"))
	}
	return cmp.Or(aligned.Flush(), buffered.Flush())
}

var (
	formula = regexp.MustCompile(`^\s*[-+=@]|^[\t\r]`)
	number  = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

// WriteCSV puts an apostrophe before any cell that a spreadsheet would take for a formula.
func WriteCSV(w io.Writer, t *pb.Table) error {
	return csv.NewWriter(w).WriteAll(lines(t, func(cell string) string {
		if formula.MatchString(cell) && !number.MatchString(cell) {
			return "'" + cell
		}
		return cell
	}))
}

var latex = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `&`, `\&`, `%`, `\%`, `$`, `\$`, `#`, `\#`, `_`, `\_`,
	`~`, `\textasciitilde{}`, `^`, `\textasciicircum{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, `±`, `$\pm$`,
)

// WriteLaTeX writes a tabular environment that needs no package.
func WriteLaTeX(w io.Writer, t *pb.Table) error {
	text := fmt.Appendf(nil, "%% %s\n\\begin{tabular}{%s}\n\\hline\n", Printable(t.GetTitle()), strings.Repeat("l", len(t.GetColumns())))
	for i, line := range lines(t, func(cell string) string { return latex.Replace(Printable(cell)) }) {
		text = fmt.Appendf(text, "%s \\\\\n", strings.Join(line, " & "))
		if i == 0 {
			text = append(text, "\\hline\n"...)
		}
	}
	_, err := w.Write(append(text, "\\hline\n\\end{tabular}\n"...))
	return err
}
