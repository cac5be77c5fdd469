package baseline

import (
	"context"
	"fmt"
	"hash/crc32"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/diagram"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// usualBars is the size of a diagram of the paper's networks, rounded up.
const usualBars = 400

// A group is a run of members. Each pair of groups is one task.
type group struct {
	first    int
	diagrams []*pb.Array
}

// groups cuts the members into runs of about size diagrams, or fewer large ones. The diagrams' own digests say where a
// run ends, so that members added anywhere change only the runs around them, and the other blocks are reused.
func (d Diagrams) groups(size int) (groups []group) {
	var open group
	load := 0
	for i, member := range d.all {
		h1 := member.GetH1()
		open.diagrams = append(open.diagrams, h1)
		load += max(1, bars(h1)/usualBars)
		marked := crc32.ChecksumIEEE([]byte(h1.GetBlob().GetDigest()))%uint32(size*3/4) == 0
		if marked && load > size/4 || load >= 2*size || i == len(d.all)-1 {
			groups, open, load = append(groups, open), group{first: i + 1}, 0
		}
	}
	return groups
}

func bars(rows *pb.Array) int { return int(rows.GetBlob().GetSize() / 16) }

// groupSize balances reuse and sharding against the work that each task repeats: preparing its diagrams.
func (d Diagrams) groupSize(method pb.Method) int {
	if method == pb.Method_METHOD_PI || method == pb.Method_METHOD_HK && d.metric == pb.RipsMetric_RIPS_METRIC_CORRELATION {
		return 256 // preparing is nearly all of the work
	}
	return 16
}

// checkVisible refuses supplied distances so large that different diagrams would have the same, empty image.
func (d Diagrams) checkVisible(ctx context.Context, r job.Runner) error {
	for i, member := range d.all {
		rows, err := array.Get[float64](ctx, r, member.GetH1())
		if err != nil {
			return err
		}
		for _, b := range diagram.FromRows(rows) {
			if !b.Visible() {
				return fmt.Errorf("%s: a loop lives from %.4g to %.4g, and the images of pi cover [0, 1]; divide all the distances by the largest, or use bd, wd or swk", d.names[i], b.Birth, b.Death)
			}
		}
	}
	return nil
}

// Space compares the diagrams of dimension 1 with each other. It is Euclidean for pi alone. The metric in o is not read.
func (d Diagrams) Space(ctx context.Context, r job.Runner, method pb.Method, o *pb.RipsOptions) (clustering.Space, error) {
	if err := Validate(method, o); err != nil {
		return clustering.Space{}, err
	}
	if method == pb.Method_METHOD_PI && d.metric == pb.RipsMetric_RIPS_METRIC_DISTANCE { // the other metrics stay within [0, 1]
		if err := d.checkVisible(ctx, r); err != nil {
			return clustering.Space{}, err
		}
	}
	groups := d.groups(d.groupSize(method))
	var tasks []job.Task[*pb.DiagramPairsTask]
	var corners [][2]int
	for i, rows := range groups {
		for _, columns := range groups[:i+1] {
			spec := pairsSpec(method, o)
			if spec.Rows = rows.diagrams; columns.first < rows.first {
				spec.Columns = columns.diagrams
			}
			name := fmt.Sprintf("comparing %s with %s", d.names[rows.first], d.names[columns.first])
			tasks = append(tasks, job.Task[*pb.DiagramPairsTask]{Name: name, Spec: spec, Memory: pairsMemory(spec)})
			corners = append(corners, [2]int{rows.first, columns.first})
		}
	}
	blocks, err := pairsTask.Run(ctx, r, word.Of(method)+" distances", tasks)
	if err != nil {
		return clustering.Space{}, err
	}

	n := len(d.all)
	s := clustering.Space{N: n, Euclidean: method == pb.Method_METHOD_PI, Costs: make([]float64, n*n)}
	for b, block := range blocks {
		values, err := array.Get[float64](ctx, r, block)
		if err != nil {
			return clustering.Space{}, err
		}
		for at, pair := range pairsOf(tasks[b].Spec) {
			i, j, cost := corners[b][0]+pair[0], corners[b][1]+pair[1], values[at]
			if s.Euclidean {
				cost *= cost
			}
			s.Costs[i*n+j], s.Costs[j*n+i] = cost, cost
		}
		r.Release(block.GetBlob())
	}
	return s, nil
}
