package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A progressDisplay redraws one line on a terminal, and prints a plain line now and then elsewhere.
// It stays silent about a job that ends quickly.
type progressDisplay struct {
	w        io.Writer
	terminal bool
	interval time.Duration
	now      func() time.Time

	mu      sync.Mutex
	shown   time.Time
	drawn   bool
	status  string
	started map[string]time.Time
}

func newProgressDisplay(w io.Writer) *progressDisplay {
	d := &progressDisplay{w: w, interval: 5 * time.Second, now: time.Now, shown: time.Now(), started: map[string]time.Time{}}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		d.terminal, d.interval = true, 200*time.Millisecond
	}
	return d
}

func (d *progressDisplay) update(p *pb.Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.now()
	if _, ok := d.started[p.GetStage()]; !ok || p.GetDone() == p.GetReused() {
		d.started[p.GetStage()] = now
	}
	if p.GetStatus() == d.status && now.Sub(d.shown) < d.interval {
		return
	}
	d.shown, d.status = now, p.GetStatus()
	line := describeProgress(p, now.Sub(d.started[p.GetStage()]))
	if !d.terminal {
		fmt.Fprintln(d.w, line)
		return
	}
	const width = 20
	filled := int(width * min(p.GetDone(), p.GetTotal()) / max(p.GetTotal(), 1))
	// Wrapping is off while the line is drawn, since a carriage return cannot undo it.
	fmt.Fprintf(d.w, "\r\x1b[K\x1b[?7l[%-*s] %s\x1b[?7h", width, strings.Repeat("=", filled), line)
	d.drawn = true
}

func describeProgress(p *pb.Progress, elapsed time.Duration) string {
	if p.GetTotal() == 0 {
		return p.GetStage() + ": " + cmp.Or(p.GetStatus(), "running")
	}
	line := fmt.Sprintf("%s: %d of %d", p.GetStage(), p.GetDone(), p.GetTotal())
	if p.GetReused() > 0 {
		line += fmt.Sprintf(" (%d reused)", p.GetReused())
	}
	computed, left := p.GetDone()-p.GetReused(), p.GetTotal()-p.GetDone()
	switch {
	case p.GetStatus() != "":
		line += ", " + p.GetStatus()
	case computed > 0 && left > 0:
		line += fmt.Sprintf(", %v left", (elapsed / time.Duration(computed) * time.Duration(left)).Round(time.Second))
	}
	return line
}

func (d *progressDisplay) note(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
	fmt.Fprintln(d.w, text)
}

func (d *progressDisplay) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
}

func (d *progressDisplay) erase() {
	if d.drawn {
		fmt.Fprint(d.w, "\r\x1b[K")
		d.drawn = false
	}
}
