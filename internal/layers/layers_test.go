// Package layers checks what each layer links, through any chain of imports. .golangci.yml checks the direct ones.
package layers

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const (
	mathematics = `^internal/(kernel|rank|correlation|homology|sorted|wasserstein|clustering|design|inference|mixing|gradient|rips|diagram|nn|motif|circuit|place|stratify|seed)$`
	transport   = `^(client|coordinator|worker|internal/(cli|rpc|etcd)|google.golang.org/grpc|go.etcd.io/etcd)(/|$)`
)

// listPackages returns a line for each package of the module, with paths that are relative to it.
func listPackages(t *testing.T, format string) []string {
	t.Helper()
	const module = "github.com/connectome/connectome/"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(out), module, "")), "\n")
}

func TestImportsPointOneWay(t *testing.T) {
	packages := listPackages(t, `{{.ImportPath}} {{join .Deps " "}}`)
	for _, rule := range []struct{ from, to string }{
		{mathematics, `^(proto|internal/(job|store|arrayio|input|dataset|report)|google.golang.org/protobuf)(/|$)`},
		{`^internal/job(/|$)`, transport},
		{`^client$`, `^(internal/kernel|go.etcd.io/etcd/server)(/|$)`},
		{`^client/local$`, `^go.etcd.io/etcd/`},
		{`^(coordinator|worker)$`, `^internal/job/`},
	} {
		from, to, checked := regexp.MustCompile(rule.from), regexp.MustCompile(rule.to), 0
		for _, line := range packages {
			paths := strings.Fields(line)
			if !from.MatchString(paths[0]) {
				continue
			}
			checked++
			for _, linked := range paths[1:] {
				if to.MatchString(linked) {
					t.Errorf("%s links %s", paths[0], linked)
					break
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", from)
		}
	}
}

func TestEachPackageHasADocComment(t *testing.T) {
	for _, path := range listPackages(t, `{{if and .GoFiles (not .Doc)}}{{.ImportPath}}{{end}}`) {
		if path != "" {
			t.Errorf("%s has no doc comment", path)
		}
	}
}
