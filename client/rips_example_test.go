package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/client/local"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// The corners of a 3 x 4 rectangle close a loop at the distance 4, and the diagonals fill it at 5.
func ExampleClient_Rips() {
	c := local.New(local.Options{})
	defer func() { _ = c.Close() }()

	rectangle := client.Values("rectangle", []float64{
		0, 3, 5, 4,
		3, 0, 4, 5,
		5, 4, 0, 3,
		4, 5, 3, 0,
	}, 4, 4)
	d, err := c.Rips(context.Background(), client.Graphs(rectangle), pb.RipsMetric_RIPS_METRIC_DISTANCE)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println("components:", d.H0)
	fmt.Println("loops:", d.H1)
	// Output:
	// components: [{0 3} {0 3} {0 4} {0 +Inf}]
	// loops: [{4 5}]
}
