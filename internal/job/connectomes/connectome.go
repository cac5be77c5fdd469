package connectomes

import (
	"context"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/correlation"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/nn"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var connectomesTask = job.DefineTask(1, takeConnectomes)

func neurons(c *pb.Classifier, channels bool) (n int) {
	for _, width := range c.GetHidden() {
		n += int(width)
	}
	if channels {
		for _, width := range c.GetBlocks() {
			n += int(width) * int(c.GetConvolutions())
		}
	}
	return n
}

func connectomesMemory(t *pb.ConnectomesTask) int64 {
	// The activations and their centred copy, then the matrix and its upper half.
	n := int64(neurons(t.GetClassifier(), t.GetChannelsAsNeurons()))
	return architecture(t.GetClassifier()).Cost(1).Bytes + inputBytes(t.GetFunctional()) + 4*(2*int64(count(t.GetFunctional()))*n+3*n*n/2)
}

func takeConnectomes(ctx context.Context, blobs store.Store, t *pb.ConnectomesTask) (*pb.Connectomes, error) {
	network, err := restore(ctx, blobs, t.GetClassifier(), t.GetState())
	if err != nil {
		return nil, err
	}
	functional, err := load(ctx, blobs, t.GetFunctional())
	if err != nil {
		return nil, err
	}
	result := &pb.Connectomes{}
	for i := range max(1, len(t.GetClasses())) {
		shown := functional
		if len(t.GetClasses()) > 0 {
			shown.Samples = slices.DeleteFunc(slices.Clone(shown.Samples), func(row int32) bool { return shown.Labels[row] != t.GetClasses()[i] })
		}
		graph, err := connectome(ctx, blobs, network, shown, t.GetChannelsAsNeurons())
		if err != nil {
			return nil, err
		}
		result.Graphs = append(result.Graphs, graph)
	}
	return result, nil
}

func connectome(ctx context.Context, blobs store.Putter, network *nn.Network, shown nn.Data, channels bool) (*pb.Graph, error) {
	a, err := network.Activations(ctx, shown, channels)
	if err != nil {
		return nil, err
	}
	weights, _, err := correlation.AbsoluteCondensed(a.Values, len(shown.Samples), a.Neurons, false)
	if err != nil {
		return nil, err
	}
	stored, err := array.Put(ctx, blobs, weights)
	graph := &pb.Graph{Nodes: int64(a.Neurons), Source: &pb.Graph_Condensed{Condensed: stored}}
	for _, width := range a.Layers {
		graph.Layers = append(graph.Layers, int64(width))
	}
	return graph, err
}

// eachEdge shows visit the weight of each pair i < j of a connectome.
func eachEdge(ctx context.Context, blobs store.Reader, g *pb.Graph, visit func(i, j int, weight float32)) error {
	weights, err := array.Get[float32](ctx, blobs, g.GetCondensed())
	i, j := 0, 0
	for _, weight := range weights {
		if j++; j == int(g.GetNodes()) {
			i, j = i+1, i+2
		}
		visit(i, j, weight)
	}
	return err
}
