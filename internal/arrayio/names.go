package arrayio

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// SplitExtension returns a file's name without its extension and any .gz, and that extension in lower case.
func SplitExtension(path string) (stem, extension string) {
	stem = filepath.Base(path)
	if strings.EqualFold(filepath.Ext(stem), ".gz") {
		stem = stem[:len(stem)-len(".gz")]
	}
	extension = filepath.Ext(stem)
	return strings.TrimSuffix(stem, extension), strings.ToLower(extension)
}

// FindTitle returns the first column with the earliest of titles that any has, in any letter case, or -1.
func FindTitle(header []string, titles ...string) int {
	for _, title := range titles {
		if i := slices.Index(header, title); i >= 0 {
			return i
		}
		if i := slices.IndexFunc(header, func(cell string) bool {
			return strings.EqualFold(strings.ReplaceAll(cell, " ", "_"), strings.ReplaceAll(title, " ", "_"))
		}); i >= 0 {
			return i
		}
	}
	return -1
}

// List joins at most limit words for a message, and counts the rest.
func List(words []string, limit int) string {
	if len(words) <= limit {
		return strings.Join(words, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(words[:limit], ", "), len(words)-limit)
}

// CompareNatural orders names as people do, with runs of digits by their value: sub-2 before sub-10.
func CompareNatural(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		m, n := leadingDigits(x), leadingDigits(y)
		order := cmp.Compare(x[0], y[0])
		if m > 0 && n > 0 {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), cmp.Compare(p, q))
		}
		if order != 0 {
			return order
		}
		x, y = x[max(m, 1):], y[max(n, 1):]
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(a, b))
}

func leadingDigits(text string) int {
	n := 0
	for n < len(text) && text[n]-'0' < 10 {
		n++
	}
	return n
}
