package cli

import (
	"errors"

	"github.com/connectome/connectome/client"
)

type certsFlag struct {
	Certs string `group:"Cluster" env:"CONNECTOME_CERTS" help:"Folder of credentials (default: connectome/certs in your configuration folder)." placeholder:"DIR"`
}

// clusterFlags belong to every command that may call a cluster.
type clusterFlags struct {
	Coordinator string `group:"Cluster" env:"CONNECTOME_COORDINATOR" help:"Use the cluster with these coordinators." placeholder:"HOST:PORT,..."`
	certsFlag
}

// onCluster calls use with a client of the cluster that the flags name.
func onCluster[T any](f *clusterFlags, con *console, use func(*client.Client) (T, error)) (T, error) {
	if f.Coordinator == "" {
		return *new(T), errors.New("name a cluster with --coordinator HOST:PORT, or with CONNECTOME_COORDINATOR")
	}
	c, err := client.Dial(f.Coordinator, client.DialOptions{Certs: f.Certs})
	if err != nil {
		return *new(T), err
	}
	return withClient(c, con, use)
}

// controlFlags belong to the commands that ask a cluster about itself.
type controlFlags struct {
	JSON bool `help:"Print one JSON object instead of tables."`
	clusterFlags
}
