package input

import (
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
