// Package local gives a client that computes in this process, with no cluster and no set-up.
// Unlike the package client, it links the mathematics.
package local

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/job"
	_ "github.com/connectome/connectome/internal/job/catalog" // defines every kind
	runner "github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
)

// Options bound each job. The zero value uses the whole machine.
type Options struct {
	Threads int
	// Memory is in bytes.
	Memory int64
	// Scratch is the folder for what does not fit in memory.
	Scratch string
}

// New returns a client that computes in this process.
func New(options Options) *client.Client { return client.New(backend(options)) }

type backend Options

func (b backend) Begin(_ context.Context, s client.SessionOptions) (client.Session, error) {
	o := runner.Options{Threads: b.Threads, Memory: b.Memory, Scratch: b.Scratch, Progress: s.Progress}
	if !s.NoCache {
		o.Cache = s.Cache
	}
	r, err := runner.New(o)
	if err != nil {
		return nil, err
	}
	return session{r}, nil
}

func (backend) Close() error { return nil }

type session struct{ *runner.Runner }

// Execute runs the job again while it meets new damage: reading a damaged blob removes it, and its task then runs anew.
func (s session) Execute(ctx context.Context, spec proto.Message) (proto.Message, error) {
	seen := map[string]bool{}
	for {
		result, err := job.RunJob(ctx, s.Runner, spec)
		if !errors.Is(err, store.ErrLost) || seen[err.Error()] {
			return result, err
		}
		seen[err.Error()] = true
	}
}
