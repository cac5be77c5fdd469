// Package report draws figures, and gathers an experiment's tables and figures into files and one self-contained page.
package report

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"io"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Report collects what an experiment found, in the order of its page. Errors wait for [Report.Finish].
type Report struct {
	ctx    context.Context
	blobs  store.Putter
	title  string
	parts  []part
	result pb.ExperimentResult
	err    error
}

// New starts a report whose files go to blobs.
func New(ctx context.Context, blobs store.Putter, title string) *Report {
	return &Report{ctx: ctx, blobs: blobs, title: title}
}

// Heading starts a section.
func (r *Report) Heading(text string) { r.parts = append(r.parts, part{Heading: text}) }

// Text adds a paragraph.
func (r *Report) Text(text string) { r.parts = append(r.parts, part{Text: text}) }

// Link adds a link to the report in a folder of this one's.
func (r *Report) Link(text, folder string) {
	r.parts = append(r.parts, part{Text: text, Folder: folder})
}

// Table adds t to the page, and as tables/NAME.csv and tables/NAME.tex.
func (r *Report) Table(name string, t *pb.Table, marks ...Mark) {
	r.parts = append(r.parts, tablePart(t, marks))
	r.CSV("tables/"+name, t)
	r.File("tables/"+name+".tex", func(w io.Writer) error { return table.WriteLaTeX(w, t) })
}

// Headline is Table, for one that the terminal shows too.
func (r *Report) Headline(name string, t *pb.Table, marks ...Mark) {
	r.Table(name, t, marks...)
	r.result.Summary = append(r.result.Summary, t)
}

// CSV adds NAME.csv alone.
func (r *Report) CSV(name string, t *pb.Table) {
	r.File(name+".csv", func(w io.Writer) error { return table.WriteCSV(w, t) })
}

// Figure adds f to the page, and as figures/NAME.svg.
func (r *Report) Figure(name string, f Figure) {
	svg := r.File("figures/"+name+".svg", func(w io.Writer) error { return f.Write(w, SVG) })
	r.parts = append(r.parts, part{Picture: template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg)), Caption: f.Caption})
}

// File adds what fill writes, and returns it.
func (r *Report) File(path string, fill func(io.Writer) error) []byte {
	var content bytes.Buffer
	fillErr := fill(&content)
	blob, err := r.blobs.Put(r.ctx, content.Bytes())
	if r.err == nil {
		r.err = errors.Join(fillErr, err)
	}
	r.Attach(path, blob)
	return content.Bytes()
}

// Attach adds a file that is already stored.
func (r *Report) Attach(path string, blob *pb.Blob) {
	r.result.Files = append(r.result.Files, &pb.File{Path: path, Blob: blob})
}

// Finish adds results.json, results.csv and report.html, which ends with any settings: the spec with its defaults applied.
// tidy has one row for each finding.
func (r *Report) Finish(settings proto.Message, results any, tidy *pb.Table) (*pb.ExperimentResult, error) {
	r.File("results.json", func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(results)
	})
	r.CSV("results", tidy)
	r.result.Tidy = tidy
	if settings != nil {
		r.Heading("Settings")
		r.Table("settings", settingsTable(settings))
	}
	r.File("report.html", func(w io.Writer) error { return writePage(w, r.title, r.parts) })
	return &r.result, r.err
}
