package report

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

//go:embed page.html
var pageTemplate string

// A part of the page has one of Heading, Text, Table and Picture. Text with a Folder is a link.
type part struct {
	Heading, Text, Folder string
	Table                 *pb.Table
	Rows                  [][]cell
	Picture               template.URL
	Caption               string
}

// Emphasis is how a cell stands out on the page.
type Emphasis string

// Strong suits the best of a row, and Muted what is there only for comparison.
const (
	Strong Emphasis = "strong"
	Muted  Emphasis = "muted"
)

// Mark emphasises one cell of a table.
type Mark struct {
	Row, Column int
	Emphasis    Emphasis
}

// A cell's deviation is set in smaller type.
type cell struct {
	Text, Deviation string
	Emphasis        Emphasis
}

func tablePart(t *pb.Table, marks []Mark) *part {
	rows := make([][]cell, len(t.GetRows()))
	for i, row := range t.GetRows() {
		for _, text := range row.GetCells() {
			value, _, _ := strings.Cut(text, " ± ")
			rows[i] = append(rows[i], cell{Text: value, Deviation: text[len(value):]})
		}
	}
	for _, mark := range marks {
		rows[mark.Row][mark.Column].Emphasis = mark.Emphasis
	}
	return &part{Table: t, Rows: rows}
}

func writePage(w io.Writer, title string, parts []*part) error {
	return template.Must(template.New("page").Parse(pageTemplate)).Execute(w, map[string]any{"Title": title, "Parts": parts})
}
