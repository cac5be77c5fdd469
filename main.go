// Command connectome compares the inner workings of neural networks, and of brains, by the topology of their connectomes.
package main

import (
	"os"

	_ "github.com/connectome/connectome/internal/ballast" // speeds up the start
	"github.com/connectome/connectome/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
