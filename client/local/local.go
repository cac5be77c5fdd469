// Package local gives a client that computes in this process, with no cluster and no set-up.
// Unlike the package client, it links the mathematics.
package local

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/job"
	_ "github.com/connectome/connectome/internal/job/catalog" // defines every kind
	runner "github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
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
	return &session{Runner: r, keeps: o.Cache != ""}, nil
}

func (backend) Close() error { return nil }

type session struct {
	*runner.Runner
	// keeps says that blobs are in a cache, where an earlier run's may have been damaged since.
	keeps bool

	mu       sync.Mutex
	executed []proto.Message
}

func (s *session) Execute(ctx context.Context, spec proto.Message) (proto.Message, error) {
	result, err := s.run(ctx, spec)
	if err == nil && s.keeps {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.executed = append(s.executed, spec)
	}
	return result, err
}

// Read has a damaged result made again.
func (s *session) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	data, err := s.Runner.Read(ctx, blob, offset, length, buffer)
	if !errors.Is(err, store.ErrLost) {
		return data, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spec := range s.executed {
		if _, err := s.run(ctx, spec); err != nil {
			return nil, fmt.Errorf("making a damaged result again: %w", err)
		}
	}
	return s.Runner.Read(ctx, blob, offset, length, buffer)
}

// run starts the job over while it meets new damage: reading a damaged blob removes it, and its task then runs anew.
func (s *session) run(ctx context.Context, spec proto.Message) (proto.Message, error) {
	seen := map[string]bool{}
	for {
		result, err := job.RunJob(ctx, s.Runner, spec)
		if !errors.Is(err, store.ErrLost) || seen[err.Error()] {
			return result, err
		}
		seen[err.Error()] = true
	}
}
