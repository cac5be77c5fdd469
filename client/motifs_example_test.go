package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/client/local"
)

// A ring of feed-forward loops has far more of them than random networks with the same degrees.
func ExampleClient_Motifs() {
	graph := client.MotifGraph{Nodes: 40}
	for a := int32(0); a < 40; a += 2 {
		b, c := a+1, (a+2)%40
		graph.Edges = append(graph.Edges,
			client.MotifEdge{From: a, To: b, Colour: 1}, client.MotifEdge{From: b, To: c, Colour: 1}, client.MotifEdge{From: a, To: c, Colour: 1})
	}

	c := local.New(local.Options{}) // or client.Dial, for a cluster
	census, err := c.Motifs(context.Background(), graph, client.MotifOptions{Size: 3, Random: 100, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for _, class := range census.GetClasses() {
		fmt.Printf("%s: %d, p = %g\n", class.GetName(), class.GetCount(), class.GetFanmod().GetP())
	}
	// Output:
	// chain: 80, p = 0
	// feed-forward loop: 20, p = 0
}
