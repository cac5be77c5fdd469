// Command connectome compares the inner workings of neural networks, and of brains, by the topology of their connectomes.
package main

import (
	"os"

	"github.com/connectome/connectome/internal/cli"
	_ "github.com/connectome/connectome/internal/startup/early" // halves the time to start
)

func main() {
	os.Exit(cli.Main())
}
