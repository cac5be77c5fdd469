package input

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
)

// FindSubjects works out whose each member is, given the groups that were read from TABLE[:COLUMN], if there is one. To take
// two scans of a subject for two subjects would make a test's p too small.
func (s *Set) FindSubjects(table string, groups Labeling) ([]string, error) {
	subjects, err := s.statedSubjects(table, groups.Labels)
	if err != nil {
		return nil, err
	}
	stated := subjects != nil
	if !stated {
		subjects = slices.Clone(groups.Subjects)
	}
	bids := regexp.MustCompile(`(?:^|[/\\])(sub-[^_/\\]+)[_/\\]`)
	for i, id := range subjects {
		match := bids.FindStringSubmatch(id + "_")
		if match == nil && !stated && !strings.Contains(s.Subjects[i], "[") { // a stack's name says nothing of its members
			match = bids.FindStringSubmatch(s.Subjects[i])
		}
		if match != nil {
			subjects[i] = match[1]
		}
	}
	return subjects, nil
}

// statedSubjects returns the table's column of subjects, or nil.
func (s *Set) statedSubjects(table string, groups []string) ([]string, error) {
	if table == "" {
		return nil, nil
	}
	path, _ := arrayio.SplitSuffix(table)
	for _, title := range subjectTitles {
		column, err := s.LabelBy(withKey(path, title))
		if errors.Is(err, errNoLabel) || errors.Is(err, errRespelt) {
			return nil, err
		}
		// A column that is the groups themselves asks whether a subject's scans are alike.
		if err == nil && !slices.Equal(column.Labels, groups) {
			return column.Labels, nil
		}
	}
	return nil, nil
}
