package report

import (
	"fmt"
	"regexp"
	"strings"
)

// FileNames turns users' text into names that are safe, and distinct, on any file system. It holds those given out.
type FileNames map[string]bool

var unsafeInName = regexp.MustCompile(`[^a-z0-9=.]+|\.\.+`)

// For returns a new name that resembles text.
func (taken FileNames) For(text string) string {
	stem := unsafeInName.ReplaceAllString(strings.ToLower(text), "-")
	stem = strings.Trim(stem[:min(len(stem), 120)], "-.")
	name := stem
	for n := 2; name == "" || taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	taken[name] = true
	return name
}
