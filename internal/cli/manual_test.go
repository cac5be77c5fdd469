package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repository, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// manual returns each page, by its path in the repository.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	pages := map[string]string{"README.md": readFile(t, "README.md")}
	for _, path := range paths {
		path = filepath.Join("docs", filepath.Base(path))
		pages[path] = readFile(t, path)
	}
	return pages
}

type block struct{ language, text string }

var (
	fenced  = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	link    = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
)

func blocksOf(page string) (blocks []block) {
	for _, match := range fenced.FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, block{match[1], match[2]})
	}
	return blocks
}

// linksOf returns the targets of a page's links within the repository, each a path and an anchor.
func linksOf(path, page string) (targets [][2]string) {
	for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		if match[1] == "" {
			targets = append(targets, [2]string{path, match[2]})
		} else if !strings.Contains(match[1], "://") {
			targets = append(targets, [2]string{filepath.Join(filepath.Dir(path), match[1]), match[2]})
		}
	}
	return targets
}

// anchorsOf names the headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(match[1], "")), " ", "-"))
	}
	return anchors
}

func TestLinksResolve(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, target := range linksOf(path, page) {
			if _, err := os.Stat(filepath.Join(repository, target[0])); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if target[1] != "" && !slices.Contains(anchorsOf(pages[target[0]]), target[1]) {
				t.Errorf("%s: %s has no heading #%s", path, target[0], target[1])
			}
		}
		if path != "README.md" && !slices.Contains(linksOf("README.md", pages["README.md"]), [2]string{path}) {
			t.Errorf("the README does not list %s", path)
		}
	}
}

func TestReferenceListsEveryCommand(t *testing.T) {
	page := readFile(t, "docs/commands.md")
	for _, command := range newParser(&commands{}).Model.Children {
		if !strings.Contains(page, "[`"+command.Name+"`](") {
			t.Errorf("docs/commands.md does not list %s", command.Name)
		}
	}
}

// TestQuotedCodeIsReal finds each block of code in a file that its page links to, if the page links to any of its language.
// Go must always be a quote.
func TestQuotedCodeIsReal(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	for path, page := range manual(t) {
		for _, b := range blocksOf(page) {
			extension := map[string]string{"go": ".go", "proto": ".proto", "python": ".py"}[b.language]
			var sources string
			for _, target := range linksOf(path, page) {
				if extension != "" && filepath.Ext(target[0]) == extension {
					sources += readFile(t, target[0])
				}
			}
			if (sources != "" || b.language == "go") && !strings.Contains(squeeze(sources), squeeze(b.text)) {
				t.Errorf("%s: no file that the page links to holds:\n%s", path, b.text)
			}
		}
	}
}
