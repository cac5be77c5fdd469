package client_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/client/local"
)

func ExampleClient_Inspect() {
	c := local.New(local.Options{})
	defer func() { _ = c.Close() }()

	recording := mat.NewDense(4, 3, []float64{
		0.1, 7, 0.5,
		0.4, 7, math.NaN(),
		0.2, 7, 0.9,
		0.8, 7, 0.3,
	})
	found, err := c.Inspect(context.Background(), client.Activations(client.Matrix("scan", recording).WithNodes("V1", "M1", "S1")))
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(found.Samples, "samples x", found.Nodes, "neurons")
	fmt.Println("dead:", found.Names[found.Dead[0]])
	fmt.Println("gap: row", found.FirstGap.Row, "column", found.FirstGap.Column)
	// Output:
	// 4 samples x 3 neurons
	// dead: M1
	// gap: row 2 column 3
}
