package client

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// ClusterOptions adjust [Client.Cluster].
type ClusterOptions struct {
	Comparison
	// K has the number of clusters. Of several, the one with the greatest silhouette gives the answer.
	K []int
	// Trials is the number of random starts for each k. 0 means 20.
	Trials int
	// Seed picks the starts. The command line's default is 1.
	Seed uint64
	// Labels score the clusters, and never choose them. They default to those of Inputs.Split.
	Labels Labels
	// Mix, if set, is the weight of Top against Adj, from 0 to 1. Each centroid is then a graph.
	Mix *float64
	// Embed asks for the members' places in the plane, and for samples of the barycenters even if arrays are omitted.
	Embed bool
	Arrays
}

// Clustering is the result of [Client.Cluster].
type Clustering struct {
	Members
	// Assignments has each member's cluster. Clusters are numbered from 0, in the order of their first members.
	Assignments []int `json:"assignments"`
	ClusterScore
	Clusters []Cluster `json:"clusters"`
	// Scores has one entry for each k, ascending.
	Scores []ClusterScore `json:"scores"`
	// Silhouettes, Labels and Embedding are by member.
	Silhouettes []float64 `json:"silhouettes"`
	Labels      []string  `json:"labels,omitempty"`
	Embedding   []Point   `json:"embedding,omitempty"`
}

// ClusterScore describes the trial with the least inertia for one k.
type ClusterScore struct {
	K          int     `json:"k"`
	Inertia    float64 `json:"inertia"`
	Silhouette float64 `json:"silhouette"`
	// Agreement is nil without labels.
	*Agreement
}

// Agreement compares clusters with labels.
type Agreement struct {
	Purity       float64 `json:"purity"`
	AdjustedRand float64 `json:"adjusted_rand"`
	// PurityMean and PurityStd are over all trials, as in the paper's tables.
	PurityMean float64 `json:"purity_mean"`
	PurityStd  float64 `json:"purity_std"`
}

// Cluster describes one cluster.
type Cluster struct {
	Size int `json:"size"`
	// Variance is the members' mean squared distance to their centroid, or to their medoid under k-medoids.
	Variance float64 `json:"variance"`
	// Medoid names the most central member.
	Medoid string `json:"medoid"`
	// Barycenter is empty under the Rips methods, and if nothing asked for it.
	Barycenter []Band `json:"barycenter,omitempty"`
	// Centroid is set under Mix, unless the arrays were omitted.
	Centroid *mat.SymDense `json:"-"`
}

// Cluster groups the members by k-means, or by k-medoids under bd, wd, swk and hk.
func (c *Client) Cluster(ctx context.Context, in Inputs, o ClusterOptions) (*Clustering, error) {
	if err := o.check(2); err != nil {
		return nil, err
	}
	needs := input.Needs{Aligned: o.aligned() || o.Mix != nil, EqualSamples: true, Tables: tablesOf(o.Labels)}
	return analyse(ctx, c, in, needs, o.File, func(s Session, set *input.Set) (*Clustering, error) {
		labeling, err := o.Labels.orClasses(set)
		if err != nil {
			return nil, err
		}
		spec := &pb.ClusterJob{
			Comparison: o.of(set), Trials: int64(o.Trials), Seed: o.Seed, Labels: labeling.Labels, Mix: o.Mix,
			Centers: o.wanted() || o.Embed, Embed: o.Embed,
		}
		for _, k := range o.K {
			spec.K = append(spec.K, int64(k))
		}
		answer, err := execute[*pb.ClusterResult](ctx, s, spec)
		if err != nil {
			return nil, err
		}
		result := clusteringOf(answer, c.describe(set, answer.GetNotes()), labeling.Labels)
		outputs, err := o.describeClusters(ctx, s, result, answer)
		if err != nil {
			return nil, err
		}
		if needs.Aligned {
			outputs = withNodes(set.Nodes(0), outputs...)
		}
		return result, o.save(outputs...)
	})
}

// orClasses falls back on the labels by which the members were split, if any.
func (l Labels) orClasses(set *input.Set) (input.Labeling, error) {
	if l.given() {
		return l.of(set)
	}
	return input.Labeling{Labels: set.Classes, Subjects: set.Subjects}, nil
}

func clusteringOf(answer *pb.ClusterResult, members Members, labels []string) *Clustering {
	result := &Clustering{Members: members, Silhouettes: answer.GetSilhouettes(), Labels: labels, Embedding: pointsOf(answer.GetEmbedding())}
	for _, cluster := range answer.GetAssignments() {
		result.Assignments = append(result.Assignments, int(cluster))
	}
	for _, s := range answer.GetScores() {
		score := ClusterScore{K: int(s.GetK()), Inertia: s.GetInertia(), Silhouette: s.GetSilhouette()}
		if labels != nil {
			score.Agreement = &Agreement{s.GetPurity(), s.GetAdjustedRand(), s.GetPurityMean(), s.GetPurityStd()}
		}
		if result.Scores = append(result.Scores, score); score.K == len(answer.GetClusters()) {
			result.ClusterScore = score
		}
	}
	return result
}

// describeClusters fills result.Clusters, and lists the arrays of the file.
func (a Arrays) describeClusters(ctx context.Context, s Session, result *Clustering, answer *pb.ClusterResult) ([]arrayio.Output, error) {
	variances := make([]float64, len(answer.GetClusters()))
	outputs := []arrayio.Output{
		arrayio.Slice("assignments", answer.GetAssignments()), arrayio.Names("names", result.Names), arrayio.Slice("variance", variances),
	}
	for i, d := range answer.GetClusters() {
		prefix := fmt.Sprintf("cluster%d_", i)
		bands, arrays, err := a.bands(ctx, s, prefix, d.GetBarycenter())
		cluster := Cluster{Size: int(d.GetSize()), Variance: d.GetVariance(), Medoid: result.Names[d.GetMedoid()], Barycenter: bands}
		if centroid := d.GetCentroid(); err == nil && centroid != nil {
			if arrays = append(arrays, arrayio.Stored(ctx, prefix+"centroid", s, centroid)); !a.Omit {
				cluster.Centroid, err = symmetricOf(ctx, s, centroid)
			}
		}
		if err != nil {
			return nil, err
		}
		result.Clusters, variances[i], outputs = append(result.Clusters, cluster), cluster.Variance, append(outputs, arrays...)
	}
	return outputs, nil
}
