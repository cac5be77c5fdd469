package client

import (
	"context"

	"github.com/connectome/connectome/internal/series"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Summary describes a vector, such as a graph's births.
type Summary struct {
	Count int64   `json:"count"`
	Sum   float64 `json:"sum"`
	// Min and Max are 0 if Count is.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	// Values are all of them, unless the arrays were omitted.
	Values []float64 `json:"-"`
	// Zeros counts the absent pairs of edge lists, if they are over 50 million. Values then lacks them, from rank ZerosAt.
	Zeros   int64 `json:"-"`
	ZerosAt int64 `json:"-"`
	// Samples are enough of them to draw: those at Ranks, which count from 0.
	Samples []float64 `json:"-"`
	Ranks   []int64   `json:"-"`
}

func (a Arrays) summary(ctx context.Context, s Session, from *pb.Summary, values *pb.Series) (summary Summary, err error) {
	summary = Summary{Count: from.GetCount(), Sum: from.GetSum(), Min: from.GetMin(), Max: from.GetMax(), Samples: from.GetValues(), Ranks: from.GetRanks()}
	summary.ZerosAt = values.GetZerosAt()
	values, summary.Zeros = listed(values)
	if err = a.checkRoom(float64(series.Len(values))); err == nil && !a.Omit {
		summary.Values, err = series.Values(ctx, s, values)
	}
	return summary, err
}
