package client_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/client/local"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// triangle is a graph of three nodes. Its two heavier edges are births, and the lightest is a death.
func triangle(name string, ab, ac, bc float64) client.Source {
	return client.Matrix(name, mat.NewSymDense(3, []float64{0, ab, ac, ab, 0, bc, ac, bc, 0})).WithNodes("a", "b", "c")
}

// sixTriangles are three with a weak cycle and three with a strong one, in any order of their nodes.
func sixTriangles() client.Inputs {
	return client.Graphs(
		triangle("open 1", 0.9, 0.8, 0.1), triangle("open 2", 0.2, 0.9, 0.8), triangle("open 3", 0.8, 0.3, 0.9),
		triangle("closed 1", 0.9, 0.8, 0.7), triangle("closed 2", 0.8, 0.9, 0.8), triangle("closed 3", 0.6, 0.8, 0.9),
	)
}

func ExampleClient_Correlate() {
	c := local.New(local.Options{})
	defer func() { _ = c.Close() }()

	in := client.Activations(client.Values("model", []float32{
		1, 1, 5, 7,
		2, 8, 4, 7,
		3, 27, 1, 7,
		4, 64, 2, 7,
	}, 4, 4))
	in.Measure = pb.Measure_MEASURE_SPEARMAN
	result, err := c.Correlate(context.Background(), in, client.Arrays{})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%.1f\n", mat.Formatted(result.Graphs[0]))
	fmt.Println("dead:", result.Dead)
	// Output:
	// ⎡0.0  1.0  0.8  0.0⎤
	// ⎢1.0  0.0  0.8  0.0⎥
	// ⎢0.8  0.8  0.0  0.0⎥
	// ⎣0.0  0.0  0.0  0.0⎦
	// dead: map[model:[3]]
}

func ExampleClient_Topology() {
	c := local.New(local.Options{})
	defer func() { _ = c.Close() }()

	result, err := c.Topology(context.Background(), client.Graphs(triangle("graph", 0.9, 0.2, 0.5)), client.TopologyOptions{Thresholds: []float64{0.1, 0.6}})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println("births:", result.Births.Values, "deaths:", result.Deaths.Values)
	for _, edge := range result.Tree {
		fmt.Println(edge.From, edge.To, edge.Weight)
	}
	fmt.Printf("%+v\n", result.Betti)
	// Output:
	// births: [0.5 0.9] deaths: [0.2]
	// b c 0.5
	// a b 0.9
	// [{Threshold:0.1 Components:1 Cycles:1} {Threshold:0.6 Components:2 Cycles:0}]
}

func ExampleClient_Distance() {
	c := local.New(local.Options{})
	defer func() { _ = c.Close() }()

	in := client.Graphs(triangle("first", 9, 2, 7), triangle("second", 6, 7, 12))
	result, err := c.Distance(context.Background(), in, client.DistanceOptions{})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println("births:", result.Births.At(0, 1), "deaths:", result.Deaths.At(0, 1), "both:", result.Distance.At(0, 1))
	// Output: births: 3 deaths: 4 both: 5
}

func ExampleClient_Barycenter() {
	c := local.New(local.Options{})
	defer func() { _ = c.Close() }()

	in := client.Graphs(triangle("first", 9, 2, 7), triangle("second", 6, 7, 12))
	result, err := c.Barycenter(context.Background(), in, client.BarycenterOptions{})
	if err != nil {
		log.Print(err)
		return
	}
	for _, band := range result.Bands {
		fmt.Println(band.Name, band.Mean.Values, "±", band.Std.Values)
	}
	// Output:
	// births [7 10.5] ± [0 1.5]
	// deaths [4] ± [2]
}

func ExampleClient_Gradient() {
	c := local.New(local.Options{})
	defer func() { _ = c.Close() }()

	// The weight -2 counts as 2, so lowering it brings the graph nearer.
	in := client.Graphs(triangle("graph", 9, -2, 7), triangle("target", 6, 7, 12))
	result, err := c.Gradient(context.Background(), in, client.GradientOptions{})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.SquaredDistance)
	fmt.Println(mat.Formatted(result.Values))
	// Output:
	// 25
	// ⎡ 0  -6   8⎤
	// ⎢-6   0   0⎥
	// ⎣ 8   0   0⎦
}

func ExampleClient_Cluster() {
	c := local.New(local.Options{})
	defer func() { _ = c.Close() }()

	result, err := c.Cluster(context.Background(), sixTriangles(), client.ClusterOptions{
		K: []int{2, 3, 4}, Labels: client.Labels{Values: []string{"open", "open", "open", "closed", "closed", "closed"}},
	})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println("k:", result.K, "assignments:", result.Assignments, "purity:", result.Purity)
	for _, cluster := range result.Clusters {
		fmt.Printf("around %s: deaths %.1f, variance %.4f\n", cluster.Medoid, cluster.Barycenter[1].Mean.Values, cluster.Variance)
	}
	// Output:
	// k: 2 assignments: [0 0 0 1 1 1] purity: 1
	// around open 2: deaths [0.2], variance 0.0067
	// around closed 1: deaths [0.7], variance 0.0067
}

func ExampleClient_Test() {
	c := local.New(local.Options{})
	defer func() { _ = c.Close() }()

	result, err := c.Test(context.Background(), sixTriangles(), client.TestOptions{
		Labels: client.Labels{Values: []string{"open", "open", "open", "closed", "closed", "closed"}},
	})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("statistic %.2f, p = %v from all %d labellings\n", result.Statistic, result.P, result.Permutations)
	// Output: statistic 13.17, p = 0.1 from all 20 labellings
}
