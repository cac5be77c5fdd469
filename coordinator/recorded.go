package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func (r *records) result(ctx context.Context, id string) (*anypb.Any, error) {
	found, err := get[*pb.Record](ctx, r, resultKeys+id)
	if err != nil {
		return nil, err
	}
	if err := r.open(ctx, found[0]); err != nil {
		return nil, err
	}
	return decode[*anypb.Any]([]byte(resultKeys+id), found[0].GetMessage())
}

func (r *records) job(ctx context.Context, id string) (*pb.Job, error) {
	found, err := get[*pb.Job](ctx, r, jobKeys+id[:min(len(id), 64)])
	if err != nil {
		return nil, err
	} else if found[0] == nil {
		return nil, status.Errorf(codes.NotFound, "there is no job %.64q", id)
	}
	return found[0], nil
}

// jobs returns every job as etcd has it, oldest first.
func (r *records) jobs(ctx context.Context) (jobs []*pb.Job, err error) {
	err = scan(ctx, r, jobKeys, func(_ string, state *pb.Job) error {
		jobs = append(jobs, state)
		return nil
	})
	slices.SortFunc(jobs, func(a, b *pb.Job) int { return a.GetSubmitted().AsTime().Compare(b.GetSubmitted().AsTime()) })
	return jobs, err
}

func (r *records) spec(ctx context.Context, id string) (spec proto.Message, salt string, err error) {
	found, err := get[*pb.Record](ctx, r, specKeys+id)
	if err != nil {
		return nil, "", err
	}
	if err := r.open(ctx, found[0]); errors.Is(err, store.ErrLost) {
		return nil, "", fmt.Errorf("%s: %w", err.Error(), errInputLost)
	} else if err != nil {
		return nil, "", err
	}
	wrapped, err := decode[*anypb.Any]([]byte(specKeys+id), found[0].GetMessage())
	if err == nil {
		spec, err = wrapped.UnmarshalNew()
	}
	return spec, found[0].GetSalt(), err
}
