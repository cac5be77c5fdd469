// Package client runs connectome's analyses and experiments from Go.
//
// Dial returns a [Client] of a cluster, and the package local one that computes in this process. Both give the same results.
package client

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Client is safe for concurrent use. Set its fields before the first call.
type Client struct {
	// Progress, if set, hears how each stage of a job advances.
	Progress func(*pb.Progress)
	// Note, if set, hears how the inputs were read: "bold.mat: 355 samples x 94 neurons".
	Note func(string)
	// NoCache turns off the reuse of earlier jobs' results.
	NoCache bool
	// MaxWorkers, if positive, is the most workers of a cluster that a job uses.
	MaxWorkers int
	// Detach makes a method of a cluster's client return a [*Detached] as soon as its job is accepted.
	Detach bool
	// Label tells people, in a cluster's list of jobs, which ones are this client's.
	Label string

	backend Backend
}

// Backend is a place to compute.
type Backend interface {
	Begin(ctx context.Context, options SessionOptions) (Session, error)
	Close() error
}

// SessionOptions are the settings of one job.
type SessionOptions struct {
	Progress   func(*pb.Progress)
	NoCache    bool
	MaxWorkers int
	Detach     bool
	Label      string
	// Cache is the folder in which a local backend keeps results for a later run. Empty keeps none.
	Cache string
}

// Session holds the blobs of one job, from its inputs to its result.
type Session interface {
	// Put keeps data for Execute. It must stay as it is until Close.
	Put(ctx context.Context, data []byte) (*pb.Blob, error)
	// Execute runs a job and returns its result.
	Execute(ctx context.Context, spec proto.Message) (proto.Message, error)
	// Read returns a range of a blob, in buffer if that is long enough. The bytes are read-only, and last until Close.
	Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error)
	Close() error
}

// New returns a client of backend.
func New(backend Backend) *Client { return &Client{backend: backend} }

// Close lets go of the backend.
func (c *Client) Close() error { return c.backend.Close() }

func (c *Client) notef(format string, args ...any) {
	if c.Note != nil {
		c.Note(fmt.Sprintf(format, args...))
	}
}

// InSession calls use with a session, for a job that has no method here: put its inputs, execute its spec, read its result.
func (c *Client) InSession(ctx context.Context, use func(Session) error) error {
	_, err := inSession(ctx, c, "", func(s Session) (struct{}, error) { return struct{}{}, use(s) })
	return err
}

func (c *Client) sessionOptions(cache string) SessionOptions {
	return SessionOptions{Progress: c.Progress, NoCache: c.NoCache, MaxWorkers: c.MaxWorkers, Detach: c.Detach, Label: c.Label, Cache: cache}
}

// inSession calls use with a session that ends when it returns.
func inSession[T any](ctx context.Context, c *Client, cache string, use func(Session) (T, error)) (T, error) {
	s, err := c.backend.Begin(ctx, c.sessionOptions(cache))
	if err != nil {
		return *new(T), err
	}
	value, err := use(s)
	return value, errors.Join(err, s.Close())
}

// execute is [Session.Execute] with the type of the result.
func execute[Result proto.Message](ctx context.Context, s Session, spec proto.Message) (Result, error) {
	message, err := s.Execute(ctx, spec)
	result, ok := message.(Result)
	if err == nil && !ok {
		err = fmt.Errorf("a %s returned a %s", proto.MessageName(spec), proto.MessageName(message))
	}
	return result, err
}
