// Command go clusters the graphs in the folder subjects, and scores the clusters by the genotypes in participants.tsv.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/client/local"
)

func main() {
	if err := cluster(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func cluster(ctx context.Context, out io.Writer) error {
	c := local.New(local.Options{}) // or: c, err := client.Dial("HOST:PORT", client.DialOptions{})
	defer func() { _ = c.Close() }()

	result, err := c.Cluster(ctx, client.Files("subjects"), client.ClusterOptions{
		K: []int{2}, Seed: 1, Labels: client.Labels{Table: "participants.tsv:genotype"},
	})
	if err != nil {
		return err
	}
	fmt.Fprintln(out, result.Assignments, result.Purity)
	return nil
}
