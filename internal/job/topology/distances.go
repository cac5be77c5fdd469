package topology

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/wasserstein"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Distances holds n x n symmetric matrices. A pair's distance has the same bits whatever the other members are.
type Distances struct {
	Total []float64
	// Births and Deaths are nil for adj. For layers, the edges between layers count as deaths.
	Births, Deaths []float64
}

// Distances returns the distances of an order that is at least 1, or infinity.
func (s *Set) Distances(ctx context.Context, order float64) (Distances, error) {
	if !(order >= 1) {
		return Distances{}, fmt.Errorf("the order of a distance is at least 1, or inf, and not %v", order)
	}
	d, err := s.partialNorms(ctx, wasserstein.Order(order))
	for _, matrix := range [][]float64{d.Total, d.Births, d.Deaths} {
		for i, partial := range matrix {
			matrix[i] = wasserstein.Order(order).Norm(partial)
		}
	}
	return d, err
}

// Squared returns the squares of the distances of order 2. They are sums of squared differences, so nothing cancels.
func (s *Set) Squared(ctx context.Context) (Distances, error) { return s.partialNorms(ctx, 2) }

func (s *Set) partialNorms(ctx context.Context, order wasserstein.Order) (Distances, error) {
	n := s.Len()
	d := Distances{Total: make([]float64, n*n), Births: make([]float64, n*n), Deaths: make([]float64, n*n)}
	var b batch[*pb.CompareTask, *pb.Differences]
	// The long parts come last, and should start first.
	for index, part := range slices.Backward(s.parts) {
		matrix := d.Deaths
		if part.births {
			matrix = d.Births
		}
		blocks := s.blocks(index)
		for k, rows := range blocks {
			s.addComparisons(ctx, &b, index, rows, nil, order, matrix)
			for _, columns := range blocks[k+1:] {
				s.addComparisons(ctx, &b, index, rows, columns, order, matrix)
			}
		}
	}
	if err := b.run(ctx, s.runner, compareTask, "comparing"); err != nil {
		return Distances{}, err
	}
	for i, births := range d.Births {
		if d.Total[i] = order.Join(births, d.Deaths[i]); d.Total[i]*0 != 0 {
			return Distances{}, fmt.Errorf("the distance between %s and %s overflows", s.members[i/n].name, s.members[i%n].name)
		}
	}
	if !s.parts[0].births {
		d.Births, d.Deaths = nil, nil
	}
	return d, nil
}

// blocks groups the members for the tasks of one part. Those of a block have one count, and blocks descend by count.
func (s *Set) blocks(index int) (blocks [][]int) {
	// Beyond maxBlock, a task's values leave the caches. minBlockWork, in differences, is about a millisecond.
	const maxBlock, minBlockWork = 256, 1 << 25
	items, shapes := make([]int, s.Len()), s.shapes(index)
	var reader int64
	for i := range items {
		items[i], reader = i, max(reader, readerMemory(s.members[i].sequences[index]))
	}
	c, count := s.runner.Capacity(), max(shapes[0].Count, 1)
	sides := math.Ceil(math.Sqrt(2 * float64(c.Slots) / float64(max(len(sumSpans(count)), 1))))
	limit := max(int64(math.Ceil(float64(len(items))/sides)), int64(math.Sqrt(minBlockWork/float64(count))), 4)
	limit = max(min((limit+3)/4*4, maxBlock, taskMemory(c, s.resident)/2/(reader+wasserstein.CompareMemory(maxBlock, maxBlock)/maxBlock)), 1)

	// Between unequal counts the cells depend on the declared zeros too, so a block keeps to one shape.
	order := func(int, int) int { return 0 }
	if !wasserstein.Even(shapes) {
		order = func(i, j int) int {
			a, b := shapes[i], shapes[j]
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Zeros, b.Zeros), cmp.Compare(a.ZerosAt, b.ZerosAt))
		}
	}
	slices.SortStableFunc(items, order)
	for _, i := range items {
		if last := len(blocks) - 1; last >= 0 && int64(len(blocks[last])) < limit && order(blocks[last][0], i) == 0 {
			blocks[last] = append(blocks[last], i)
		} else {
			blocks = append(blocks, []int{i})
		}
	}
	return blocks
}

// addComparisons adds the tasks that join the partial norms between two blocks, or within one, to matrix.
func (s *Set) addComparisons(ctx context.Context, b *batch[*pb.CompareTask, *pb.Differences], index int, rows, columns []int, order wasserstein.Order, matrix []float64) {
	both := s.Subset(slices.Concat(rows, columns))
	if both.Len() < 2 {
		return
	}
	sequences, memory := make([]*pb.Sequence, both.Len()), wasserstein.CompareMemory(len(rows), len(columns))
	for i, m := range both.members {
		sequences[i] = m.sequences[index]
		memory += readerMemory(sequences[i])
	}
	within := columns == nil
	if within {
		columns = rows
	}
	join := func(result *pb.Differences) (err error) {
		values := result.GetValues()
		if stored := result.GetArray(); stored != nil {
			if values, err = array.Get[float64](ctx, s.runner, stored); err != nil {
				return err
			}
			defer s.runner.Release(stored.GetBlob())
		}
		for k, partial := range values {
			if row, column := k/len(columns), k%len(columns); !within || row < column {
				i, j := rows[row], columns[column]
				matrix[i*s.Len()+j] = order.Join(matrix[i*s.Len()+j], partial)
				matrix[j*s.Len()+i] = matrix[i*s.Len()+j]
			}
		}
		return nil
	}
	var zerosStart, zerosEnd int64
	if shapes := both.shapes(index); wasserstein.Even(shapes) {
		zerosStart, zerosEnd = wasserstein.CommonZeros(shapes)
	}
	for _, span := range sumSpans(sequences[0].GetCount()) {
		if int64(span.Start) < zerosStart || int64(span.End) > zerosEnd {
			b.add(groupName(both.members[0].name, both.Len()), &pb.CompareTask{
				Rows: sequences[:len(rows)], Columns: sequences[len(rows):], Ranks: spanMessage(span.Start, span.End),
				Order: float64(order), Balanced: s.balanced,
			}, memory, join)
		}
	}
}

var compareTask = job.DefineTask(1, func(ctx context.Context, s store.Store, spec *pb.CompareTask) (*pb.Differences, error) {
	const maxInline = 256
	if len(spec.GetRows()) == 0 {
		return nil, errors.New("there is nothing to compare")
	}
	values, err := wasserstein.Compare(ctx, sequencesOf(ctx, s, spec.GetRows()...), sequencesOf(ctx, s, spec.GetColumns()...),
		spec.GetRanks().GetStart(), spec.GetRanks().GetEnd(), wasserstein.Order(spec.GetOrder()), spec.GetBalanced())
	if err != nil || len(values) <= maxInline {
		return &pb.Differences{Values: values}, err
	}
	stored, err := array.Put(ctx, s, values)
	return &pb.Differences{Array: stored}, err
})
