package main

import (
	"cmp"
	"fmt"
	"strings"
)

const tableHeader = `| Task | Rival | Its time | Library | Command | Cluster | Without AVX-512 | Growth | Target |
|---|---|--:|--:|--:|--:|--:|---|--:|`

// A row is one comparison. Times are in seconds, and 0 where nothing was timed.
type row struct {
	Task, Rival string
	Theirs      float64
	// Start is what a script takes before it can compute. The rival pays it against a command, and not against a call.
	Start                     float64
	Library, Command, Cluster float64
	Growth                    string
	// Target is the speed-up that the first of our three times should reach.
	Target float64
}

// markdown prints the row. narrow is the same comparison without AVX-512, or empty.
func (r row) markdown(narrow row) string {
	cells := []string{r.Task, r.Rival, readable(r.Theirs)}
	if r.Start > 0 {
		cells[2] += " + " + readable(r.Start)
	}
	speedUps := r.speedUps()
	for i, ours := range []float64{r.Library, r.Command, r.Cluster} {
		cell := ""
		if ours > 0 {
			cell = fmt.Sprintf("%s, %s", readable(ours), times(speedUps[i]))
		}
		cells = append(cells, cell)
	}
	var narrowed []string
	for _, speedUp := range narrow.speedUps() {
		if speedUp > 0 {
			narrowed = append(narrowed, times(speedUp))
		}
	}
	goal := ""
	if r.Target > 0 {
		goal = fmt.Sprintf("%gx", r.Target)
	}
	if cmp.Or(speedUps[:]...) < r.Target {
		goal += " (missed)"
	}
	return "| " + strings.Join(append(cells, strings.Join(narrowed, ", "), r.Growth, goal), " | ") + " |"
}

func (r row) speedUps() (speedUps [3]float64) {
	for i, pair := range [3][2]float64{{r.Theirs, r.Library}, {r.Theirs + r.Start, r.Command}, {r.Theirs + r.Start, r.Cluster}} {
		if theirs, ours := pair[0], pair[1]; ours > 0 {
			speedUps[i] = theirs / ours
		}
	}
	return speedUps
}

// times prints a speed-up, in bold if the rival is ahead.
func times(speedUp float64) string {
	switch {
	case speedUp < 1:
		return fmt.Sprintf("**%.2fx**", speedUp)
	case speedUp < 10:
		return fmt.Sprintf("%.2fx", speedUp)
	default:
		return fmt.Sprintf("%.0fx", speedUp)
	}
}

func readable(seconds float64) string {
	switch {
	case seconds >= 0.9995:
		return fmt.Sprintf("%.3g s", seconds)
	case seconds >= 0.9995e-3:
		return fmt.Sprintf("%.3g ms", seconds*1e3)
	default:
		return fmt.Sprintf("%.3g µs", seconds*1e6)
	}
}
