package design

import (
	"fmt"
	"strings"
	"testing"
)

func letters(text string) []string { return strings.Split(text, "") }

func TestLeavesOutOnlyWhatUnbalancesTheGroups(t *testing.T) {
	for _, c := range []struct {
		Design
		want string
	}{
		{Design{Groups: letters("aaaabbbb"), Subjects: letters("11123444")}, "[]"},
		{Design{Groups: letters("aaaaaabbbb"), Subjects: letters("1112223344")}, "[2 5]"},
		{Design{Groups: letters("aabaabb"), Subjects: letters("1112222"), Paired: true}, "[1]"},
	} {
		if got, err := c.LeftOut(); err != nil || fmt.Sprint(got) != c.want {
			t.Errorf("%v: got %v, %v; want %s", c.Design, got, err, c.want)
		}
	}
}
