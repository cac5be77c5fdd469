package connectomes

import (
	"context"
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// inspector frames the report, which allows no script of its own, and writes down what the browser made of it.
const inspector = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><pre id="seen"></pre>
<iframe src="/report.html" width="1100" height="600" onload="
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
seen.textContent = JSON.stringify({
	Title: page.querySelector('h1').textContent,
	Cells: all('td').map(cell => cell.textContent),
	Widths: [...page.images].map(image => image.naturalWidth),
	Foreign: all('script, b, link, [href]:not(nav a)').length,
	Strong: all('td').filter(cell => getComputedStyle(cell).fontWeight > 400).length,
	Clipped: all('.table').filter(table => table.scrollWidth > table.clientWidth).length,
	Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
})"></iframe>`

func TestReportInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	const hostile = `<b>&"'</td><script>alert(1)</script>`
	r := jobtest.Runner(t, local.Options{})
	spec := small(t, r)
	spec.Dataset.Name, spec.Dataset.Classes[1], spec.Strategies["="+hostile] = hostile, hostile, &pb.Strategy{Rate: []float64{0.1, 0.2}}
	spec.Snapshots, spec.Methods, spec.Networks = []int32{1}, nil, new(int32(2))
	spec.Network.Hidden = []int32{40, 24}
	files, _ := outputs(t, r, spec)
	if !strings.Contains(string(files["results.csv"]), `"'=<b>`) {
		t.Errorf("a spreadsheet would take a name for a formula:\n%s", files["results.csv"])
	}

	pages := map[string][]byte{"/": []byte(inspector), "/report.html": files["report.html"]}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if pages[request.URL.Path] == nil {
			t.Errorf("the report asked for %s", request.URL)
		}
		_, _ = w.Write(pages[request.URL.Path])
	}))
	defer server.Close()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(), "--dump-dom", server.URL,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom := jobtest.Must(exec.CommandContext(ctx, browser, args...).Output())

	var seen struct {
		Title                              string
		Cells                              []string
		Widths                             []int
		Foreign, Overflow, Strong, Clipped int
	}
	written := regexp.MustCompile(`<pre id="seen">(.*)</pre>`).FindSubmatch(dom)
	jobtest.Must(0, json.Unmarshal([]byte(html.UnescapeString(string(written[1]))), &seen))
	if !strings.HasSuffix(seen.Title, hostile) || !slices.Contains(seen.Cells, "="+hostile) || seen.Foreign > 0 {
		t.Errorf("the names did not stay text: %+v", seen)
	}
	if seen.Strong == 0 || seen.Clipped > 0 {
		t.Errorf("%d cells are bold, and %d tables are cut off", seen.Strong, seen.Clipped)
	}
	// A picture whose SVG does not parse has no width.
	if len(seen.Widths) != 9 || slices.Contains(seen.Widths, 0) || seen.Overflow > 0 {
		t.Errorf("pictures %v wide, on a page %d too wide", seen.Widths, seen.Overflow)
	}
}
