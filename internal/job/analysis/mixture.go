package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/mixing"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A mixture is members that are clustered by Adj and Top at once.
type mixture struct {
	*pb.Mixture
	// space holds the costs between members. Those to a centroid do not follow from it.
	space clustering.Space
}

func newMixture(ctx context.Context, r job.Runner, members []*pb.Member, weight float64, top clustering.Space) (*mixture, error) {
	space, err := Space(ctx, r, members, pb.Method_METHOD_ADJ, nil)
	if err != nil {
		return nil, err
	}
	space.Costs = slices.Clone(space.Costs)
	floats.Scale(1-weight, space.Costs)
	floats.AddScaled(space.Costs, weight, top.Costs)
	m := &mixture{&pb.Mixture{Nodes: members[0].GetGraph().GetNodes(), Weight: weight}, space}
	vectors, err := vectorsOf(ctx, r, members...)
	for _, v := range vectors {
		m.Members = append(m.Members, v.GetValues())
	}
	return m, err
}

func (m *mixture) release(r job.Runner) { r.Release(job.Blobs(m.Mixture)...) }

// trials is [Trials] for a mixture, from the same starts.
func (m *mixture) trials(ctx context.Context, r job.Runner, space clustering.Space, k, count int, base uint64) ([]clustering.Trial, error) {
	// Trials in one task share their centroids, so the tasks are as few as keep every slot busy.
	var tasks []job.Task[*pb.MixedTrialsTask]
	for seeds := range slices.Chunk(trialSeeds(base, k, count), (count-1)/max(r.Capacity().Slots, 1)+1) {
		spec := &pb.MixedTrialsTask{Mixture: m.Mixture, K: int64(k)}
		for _, trialSeed := range seeds {
			start, err := space.Start(k, seed.Rand(trialSeed))
			if err != nil {
				return nil, err
			}
			spec.Starts = append(spec.Starts, converted[int64](start)...)
		}
		tasks = append(tasks, job.Task[*pb.MixedTrialsTask]{Name: "clustering", Spec: spec, Memory: m.memory(r, space.N, k)})
	}
	results, err := mixedTrialsTask.Run(ctx, r, "clustering", tasks)
	if err != nil {
		return nil, err
	}
	return readTrials(ctx, r, results)
}

func (m *mixture) memory(r job.Runner, members, centroids int) int64 {
	if r.Capacity().Resident {
		members = 0 // the tasks share them
	}
	return mixing.Memory(m.GetNodes(), int64(members+centroids))
}

// describe sets each cluster's variance about its centroid and, on request, the centroid.
func (m *mixture) describe(ctx context.Context, r job.Runner, clusters [][]int, descriptions []*pb.ClusterDescription, centroids bool) error {
	tasks := make([]job.Task[*pb.CentroidTask], len(clusters))
	for c, items := range clusters {
		own := &pb.Mixture{Members: clustering.Pick(m.GetMembers(), items), Nodes: m.GetNodes(), Weight: m.GetWeight()}
		tasks[c] = job.Task[*pb.CentroidTask]{Name: fmt.Sprint("cluster ", c), Spec: &pb.CentroidTask{Mixture: own}, Memory: m.memory(r, len(items), 1)}
	}
	results, err := centroidTask.Run(ctx, r, "finding centroids", tasks)
	for c, result := range results {
		if descriptions[c].Variance = result.GetVariance(); centroids {
			descriptions[c].Centroid = result.GetCentroid()
		}
	}
	return err
}

func readMixture(ctx context.Context, blobs store.Reader, spec *pb.Mixture) (*mixing.Mixer, []mixing.Vector, error) {
	if len(spec.GetMembers()) == 0 {
		return nil, nil, errors.New("the mixture has no members")
	}
	members := make([]mixing.Vector, len(spec.GetMembers()))
	for i, a := range spec.GetMembers() {
		var err error
		if members[i], err = array.Get[float64](ctx, blobs, a); err != nil {
			return nil, nil, err
		}
	}
	return mixing.New(int(spec.GetNodes()), spec.GetWeight()), members, nil
}

var mixedTrialsTask = job.DefineTask(1, func(ctx context.Context, blobs store.Store, spec *pb.MixedTrialsTask) (*pb.Trials, error) {
	mixer, members, err := readMixture(ctx, blobs, spec.GetMixture())
	if err != nil {
		return nil, err
	}
	starts := slices.Chunk(converted[int](spec.GetStarts()), int(spec.GetK()))
	trials, err := mixer.Cluster(ctx, members, slices.Collect(starts)...)
	if err != nil {
		return nil, err
	}
	return putTrials(ctx, blobs, trials, len(members))
})

var centroidTask = job.DefineTask(2, func(ctx context.Context, blobs store.Store, spec *pb.CentroidTask) (*pb.ClusterDescription, error) {
	mixer, members, err := readMixture(ctx, blobs, spec.GetMixture())
	if err != nil {
		return nil, err
	}
	centroid := mixer.Centroid(members)
	variance := floats.Sum(mixer.Costs([]mixing.Vector{centroid}, members)[0]) / float64(len(members))
	graph, err := putSquare(ctx, blobs, centroid.Graph(), int(spec.GetMixture().GetNodes()))
	return &pb.ClusterDescription{Size: int64(len(members)), Variance: variance, Centroid: graph}, err
})
