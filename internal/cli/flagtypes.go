package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/connectome/connectome/internal/input"
	"github.com/connectome/connectome/internal/word"
)

// A wordFlag is one of the API's enums, as users type it.
type wordFlag[E interface {
	~int32
	protoreflect.Enum
}] struct{ value E }

func (f *wordFlag[E]) UnmarshalText(text []byte) (err error) {
	f.value, err = word.Parse[E](string(text))
	return err
}

// words lists the values, for completion.
func (wordFlag[E]) words() (words []string) {
	values := E(0).Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		words = append(words, word.Of(E(values.Get(i).Number())))
	}
	return words
}

// A normFlag is the p of a p-norm, or 0 if it was not given.
type normFlag float64

func (f *normFlag) UnmarshalText(text []byte) error {
	p, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !(p >= 1) {
		return fmt.Errorf("%q is neither a number from 1 up nor inf", text)
	}
	*f = normFlag(p)
	return nil
}

// A countFlag is at least 1, or 0 if it was not given.
type countFlag int

func (f *countFlag) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 1 {
		return fmt.Errorf("%q is not a whole number from 1 up", text)
	}
	*f = countFlag(n)
	return nil
}

// A countsFlag is numbers and ranges, such as 2,4,6-8.
type countsFlag struct{ values []int }

func (f *countsFlag) UnmarshalText(text []byte) error {
	for item := range strings.SplitSeq(strings.ReplaceAll(string(text), "..", "-"), ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(strings.TrimSpace(from)) // what is no number is 0, and too long a one is too large
		last, _ := strconv.Atoi(strings.TrimSpace(to))
		if first < 1 || last < first || last > input.MaxMembers {
			return fmt.Errorf("%q is not a number of clusters, a range such as 2-8, or a list of those", text)
		}
		for k := first; k <= last; k++ {
			f.values = append(f.values, k)
		}
	}
	return nil
}

// A byteSize is a flag such as 4GiB.
type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n == 0 || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a size such as 512MiB or 4GiB", text)
	}
	*s = byteSize(n)
	return nil
}

// A span is a flag such as 12h, or 30d for days.
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if count, ok := strings.CutSuffix(string(text), "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		d = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || d < 0 {
		return fmt.Errorf("%q is not a time such as 30d, 12h or 10s", text)
	}
	*s = span(d)
	return nil
}
