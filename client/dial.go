package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/remote"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// DialOptions say who the caller is.
type DialOptions struct {
	// Certs is the folder of a client's credentials. The default is the user's own, which the first coordinator fills.
	Certs string
}

// Dial returns a client of the cluster whose coordinators are at "HOST:PORT[,HOST:PORT...]".
// It connects when first used, finds the leader, and waits out restarts and changes of leader by itself.
func Dial(coordinators string, options DialOptions) (*Client, error) {
	identity, err := certs.Load(options.Certs, certs.Client)
	if err != nil {
		return nil, err
	}
	k := &cluster{}
	for address := range strings.SplitSeq(coordinators, ",") {
		address = strings.TrimSpace(address)
		conn, err := rpc.Dial(address, identity.ClientConfig(certs.Coordinator))
		if err != nil {
			return nil, errors.Join(err, k.Close())
		}
		k.addresses, k.conns = append(k.addresses, address), append(k.conns, conn)
	}
	c := New(k)
	k.note = c.notef
	return c, nil
}

func (k *cluster) Close() (err error) {
	for _, conn := range k.conns {
		err = errors.Join(err, conn.Close())
	}
	return err
}

func (k *cluster) Begin(_ context.Context, options SessionOptions) (Session, error) {
	return k.begin(options), nil
}

func (k *cluster) begin(options SessionOptions) *clusterSession {
	return &clusterSession{cluster: k, options: options, inputs: map[string][]byte{}}
}

func (k *cluster) upload(ctx context.Context, data []byte) (blob *pb.Blob, err error) {
	err = k.call(ctx, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		blob, err = remote.New(conn).Put(ctx, data)
		return err
	})
	return blob, err
}

func (k *cluster) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) (data []byte, err error) {
	err = k.call(ctx, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		data, err = remote.New(conn).Read(ctx, blob, offset, length, buffer)
		return err
	})
	return data, err
}

// maxRepairs is how often a session uploads again, or has a result made again, before it gives up.
const maxRepairs = 8

// A clusterSession remembers its inputs and its jobs, so that it can make good whatever the store loses.
type clusterSession struct {
	*cluster
	options SessionOptions

	mu     sync.Mutex
	inputs map[string][]byte // by digest
	jobs   []sessionJob
}

type sessionJob struct {
	id string
	// spec is nil if somebody else submitted the job.
	spec proto.Message
}

func (s *clusterSession) Put(ctx context.Context, data []byte) (*pb.Blob, error) {
	blob, err := s.upload(ctx, data)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inputs[blob.GetDigest()] = data
	return blob, nil
}

func (s *clusterSession) Execute(ctx context.Context, spec proto.Message) (proto.Message, error) {
	return s.await(ctx, sessionJob{spec: spec})
}

// await returns a job's result. It submits the job if it has no id yet, and again after the loss of an input.
func (s *clusterSession) await(ctx context.Context, j sessionJob) (proto.Message, error) {
	for repairs := 0; ; repairs++ {
		result, err := s.follow(ctx, &j)
		failed, _ := errors.AsType[*JobError](err)
		switch lost := status.Code(err) == codes.FailedPrecondition || (failed != nil && failed.Job.GetInputLost()); {
		case err == nil:
			s.mu.Lock()
			defer s.mu.Unlock()
			if !slices.ContainsFunc(s.jobs, func(known sessionJob) bool { return known.id == j.id }) {
				s.jobs = append(s.jobs, j)
			}
			return result, nil
		case !lost || j.spec == nil || repairs == maxRepairs:
			return nil, err
		}
		s.mu.Lock()
		inputs := slices.Collect(maps.Values(s.inputs))
		s.mu.Unlock()
		for _, data := range inputs {
			if _, err := s.upload(ctx, data); err != nil {
				return nil, err
			}
		}
		j.id = ""
	}
}

func (s *clusterSession) follow(ctx context.Context, j *sessionJob) (proto.Message, error) {
	if j.id == "" {
		accepted, err := s.submit(ctx, j.spec, s.options)
		if err != nil {
			return nil, err
		}
		if s.options.Detach {
			return nil, &Detached{accepted}
		}
		j.id = accepted.GetId()
	}
	result, err := s.watch(ctx, j.id, s.options.Progress)
	if _, ended := errors.AsType[*JobError](err); err != nil && !ended && j.spec != nil {
		s.note("job %[1]s goes on in the cluster: `connectome jobs watch %[1]s` follows it, and `connectome jobs cancel %[1]s` ends it", j.id)
	}
	return result, err
}

// Read has a damaged result made again: the store has dropped it by then, which watching its job brings to light.
func (s *clusterSession) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	for repairs := 0; ; repairs++ {
		data, err := s.cluster.Read(ctx, blob, offset, length, buffer)
		if !errors.Is(err, store.ErrLost) || repairs == maxRepairs {
			return data, err
		}
		s.mu.Lock()
		jobs := slices.Clone(s.jobs)
		s.mu.Unlock()
		for _, j := range jobs {
			if _, err := s.await(ctx, j); err != nil {
				return nil, fmt.Errorf("making a damaged result again: %w", err)
			}
		}
	}
}

func (*clusterSession) Close() error { return nil }
