// Package report draws figures, and gathers an experiment's tables and figures into files and one self-contained page.
package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Report collects what an experiment found, in the order of its page. It writes files several at a time, at the
// latest in [Report.Finish], which returns any error. So what it has been given must not change.
type Report struct {
	ctx    context.Context
	blobs  store.Putter
	title  string
	parts  []*part
	result pb.ExperimentResult
	err    error
	// unwritten holds the work on files that have no blob yet, of which so many are figures.
	unwritten []func() error
	figures   int
}

const (
	// mostWriting is well above the cores, since a durable store makes each file wait for the disk.
	mostWriting = 16
	// mostUndrawn bounds the figures whose data is held.
	mostUndrawn = 6
)

// New starts a report whose files go to blobs.
func New(ctx context.Context, blobs store.Putter, title string) *Report {
	return &Report{ctx: ctx, blobs: blobs, title: title}
}

// Heading starts a section.
func (r *Report) Heading(text string) { r.parts = append(r.parts, &part{Heading: text}) }

// Text adds a paragraph.
func (r *Report) Text(text string) { r.parts = append(r.parts, &part{Text: text}) }

// Link adds a link to the report in a folder of this one's.
func (r *Report) Link(text, folder string) {
	r.parts = append(r.parts, &part{Text: text, Folder: folder})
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
	shown := &part{Caption: f.Caption}
	r.parts = append(r.parts, shown)
	r.File("figures/"+name+".svg", func(w io.Writer) error {
		var svg bytes.Buffer
		err := f.Write(io.MultiWriter(w, &svg), SVG)
		shown.Picture = template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))
		return err
	})
	if r.figures++; r.figures == mostUndrawn {
		r.write()
	}
}

// File adds what fill writes.
func (r *Report) File(path string, fill func(io.Writer) error) {
	file := &pb.File{Path: path}
	r.result.Files = append(r.result.Files, file)
	r.unwritten = append(r.unwritten, func() (err error) {
		defer job.Recover(&err)
		var content bytes.Buffer
		if err = fill(&content); err == nil {
			file.Blob, err = r.blobs.Put(r.ctx, content.Bytes())
		}
		return err
	})
}

func (r *Report) write() {
	var group errgroup.Group
	group.SetLimit(mostWriting)
	for _, work := range r.unwritten {
		group.Go(work)
	}
	r.unwritten, r.figures, r.err = nil, 0, cmp.Or(r.err, group.Wait())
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
	r.write()
	r.File("report.html", func(w io.Writer) error { return writePage(w, r.title, r.parts) })
	r.write()
	return &r.result, r.err
}
