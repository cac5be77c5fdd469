package input

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// FindRespelling returns two names that differ only in letter case, spacing, a final period or Unicode form. Typed by hand
// they are most likely one, but merging them would be a guess. Names as short as the genotypes Aa and AA are left alone.
func FindRespelling(names []string) (first, second string, found bool) {
	spellings := map[string]string{}
	for _, name := range names {
		plain := strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(name))), " "), ".")
		if other, seen := spellings[plain]; seen && other != name && len(plain) > 2 {
			return other, name, true
		}
		spellings[plain] = name
	}
	return "", "", false
}

// printedFloat matches what programs make of a number that was no integer type: 3.0, or np.savetxt's 3.000000000000000000e+00.
var printedFloat = regexp.MustCompile(`^-?\d+\.(0+|\d+[eE][-+]\d+)$`)

// shortenNumbers spells labels that are all numbers as an array's are, so that they sort by value and 3.0 is 3.
func shortenNumbers(labels []string) {
	if slices.ContainsFunc(labels, func(label string) bool { _, err := strconv.ParseFloat(label, 64); return err != nil }) {
		return
	}
	for i, label := range labels {
		if printedFloat.MatchString(label) {
			x, _ := strconv.ParseFloat(label, 64) // it has just passed
			labels[i] = strconv.FormatFloat(x, 'f', -1, 64)
		}
	}
}
