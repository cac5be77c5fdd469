package wasserstein

import "context"

// Scan shows visit the values of the ranks [start, end) in blocks, with the first rank of each.
// It leaves out blocks that hold only declared zeros.
func Scan(ctx context.Context, s Sequence, start, end int64, visit func(rank int64, values []float64) error) error {
	c, err := s.At(start)
	if err != nil {
		return err
	}
	buffer := make([]float64, blockLength)
	return eachBlock(ctx, []*Cursor{c}, start, end, func(rank int64, length int) error {
		if err := c.Fill(buffer[:length]); err != nil {
			return err
		}
		return visit(rank, buffer[:length])
	})
}
