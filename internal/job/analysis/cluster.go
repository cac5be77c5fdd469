package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/mixing"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const defaultTrials = 20

// Cluster is the job of the command cluster.
var Cluster = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.ClusterJob) (*pb.ClusterResult, error) {
	if err := checkCluster(r, spec); err != nil {
		return nil, err
	}
	c, err := prepare(ctx, r, spec.GetComparison())
	if err != nil {
		return nil, err
	}
	defer c.release()
	space, err := c.space(ctx)
	if err != nil {
		return nil, err
	}
	runTrials := Trials
	var mixed *mixture
	if spec.Mix != nil {
		if mixed, err = newMixture(ctx, r, c.GetMembers(), spec.GetMix(), space); err != nil {
			return nil, err
		}
		defer mixed.release(r)
		space, runTrials = mixed.space, mixed.trials
	}

	result := &pb.ClusterResult{Embedding: embed(space, spec.GetEmbed()), Notes: c.notes()}
	var best *pb.ClusterScore
	for _, k := range slices.Compact(slices.Sorted(slices.Values(spec.GetK()))) {
		trials, err := runTrials(ctx, r, space, int(k), int(cmp.Or(spec.GetTrials(), defaultTrials)), spec.GetSeed())
		if err != nil {
			return nil, err
		}
		trial := trials[clustering.Best(trials)]
		silhouettes := space.Silhouettes(trial.Assignments)
		score := &pb.ClusterScore{K: k, Inertia: trial.Inertia, Silhouette: stat.Mean(silhouettes, nil)}
		scoreLabels(score, trial, trials, spec.GetLabels())
		if result.Scores = append(result.Scores, score); best == nil || score.GetSilhouette() > best.GetSilhouette() {
			best, result.Assignments, result.Silhouettes = score, converted[int32](trial.Assignments), silhouettes
		}
	}

	clusters := clustering.Members(converted[int](result.GetAssignments()))
	if result.Clusters, err = c.describe(ctx, space, clusters, spec.GetCenters()); err == nil && mixed != nil {
		err = mixed.describe(ctx, r, clusters, result.GetClusters(), spec.GetCenters())
	}
	return result, err
})

func checkCluster(r job.Runner, spec *pb.ClusterJob) error {
	c := spec.GetComparison()
	if err := cmp.Or(checkPairs(r, c), checkTrials(int(cmp.Or(spec.GetTrials(), defaultTrials)))); err != nil {
		return err
	}
	n := len(c.GetMembers())
	for _, k := range spec.GetK() {
		if k < 1 || k > int64(n) {
			return fmt.Errorf("cannot make %d clusters of %d members", k, n)
		}
	}
	switch labels := len(spec.GetLabels()); {
	case len(spec.GetK()) == 0:
		return errors.New("the number of clusters (-k) is missing")
	case labels != 0 && labels != n:
		return fmt.Errorf("there are %d labels for %d members", labels, n)
	case spec.Mix == nil:
		return nil
	case !(spec.GetMix() >= 0 && spec.GetMix() <= 1):
		return fmt.Errorf("--mix must be from 0 (adj) to 1 (top), not %v", spec.GetMix())
	case methodOf(c) != pb.Method_METHOD_TOP || !isWhole(c.GetPart()):
		return errors.New("--mix weighs top against adj, and goes with no other --method or --part")
	}
	nodes := min(c.GetMembers()[0].GetGraph().GetNodes(), 1<<22) // beyond any machine, but short of an overflow
	return checkMemory(r, "--mix holds all members at once, which", mixing.Memory(nodes, int64(n)))
}

func scoreLabels(score *pb.ClusterScore, best clustering.Trial, trials []clustering.Trial, labels []string) {
	if len(labels) == 0 {
		return
	}
	score.Purity, score.AdjustedRand = clustering.Purity(best.Assignments, labels), clustering.AdjustedRand(best.Assignments, labels)
	purities := make([]float64, len(trials))
	for i, t := range trials {
		purities[i] = clustering.Purity(t.Assignments, labels)
	}
	score.PurityMean, score.PurityStd = stat.PopMeanStdDev(purities, nil)
}

func (c comparison) describe(ctx context.Context, space clustering.Space, clusters [][]int, centers bool) (descriptions []*pb.ClusterDescription, err error) {
	for _, items := range clusters {
		medoid, _ := space.Medoid(items)
		d := &pb.ClusterDescription{Size: int64(len(items)), Variance: space.Variance(items), Medoid: int64(medoid)}
		if centers && c.set != nil {
			if d.Barycenter, err = c.barycenter(ctx, items); err != nil {
				return nil, err
			}
		}
		descriptions = append(descriptions, d)
	}
	return descriptions, nil
}
