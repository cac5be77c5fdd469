package coordinator

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// pack returns what stands in etcd for a whole record: the record, or a pointer to it in the store if it is over limit bytes.
func (r *records) pack(ctx context.Context, whole *pb.Record, limit int) (*pb.Record, error) {
	r.reused.spare(whole.GetBlobs()...)
	if proto.Size(whole) <= limit {
		return whole, nil
	}
	encoded, err := proto.Marshal(&pb.Record{Message: whole.GetMessage(), Blobs: whole.GetBlobs()})
	if err != nil {
		return nil, err
	}
	r.reused.spare(store.Name(encoded))
	stored, err := r.blobs.Put(ctx, encoded)
	return &pb.Record{Stored: stored, Job: whole.GetJob(), Salt: whole.GetSalt()}, err
}

// unpack undoes pack, in place.
func (r *records) unpack(ctx context.Context, record *pb.Record) error {
	if record.GetStored() == nil {
		return nil
	}
	r.reused.spare(record.GetStored())
	encoded, err := store.ReadAll(ctx, r.blobs, record.GetStored())
	if err != nil {
		return err
	}
	return proto.UnmarshalOptions{Merge: true}.Unmarshal(encoded, record)
}

// open unpacks a record, and fails with [store.ErrLost] unless all its blobs are there.
func (r *records) open(ctx context.Context, record *pb.Record) error {
	if err := r.unpack(ctx, record); err != nil {
		return err
	}
	return r.require(ctx, record.GetBlobs())
}

// require fails with [store.ErrLost] unless the blobs are there. A collection that is under way then leaves them.
func (r *records) require(ctx context.Context, blobs []*pb.Blob) error {
	r.reused.spare(blobs...)
	for _, blob := range blobs {
		if present, err := r.blobs.Has(ctx, blob); err != nil {
			return err
		} else if !present {
			return store.Lost(blob)
		}
	}
	return nil
}

// recordOf wraps a spec or a result. Equal messages give equal records.
func recordOf(m proto.Message) (*anypb.Any, *pb.Record, error) {
	wrapped := &anypb.Any{}
	if err := anypb.MarshalFrom(wrapped, m, proto.MarshalOptions{Deterministic: true}); err != nil {
		return nil, nil, err
	}
	encoded, err := job.Encode(wrapped)
	return wrapped, &pb.Record{Message: encoded, Blobs: job.Blobs(m)}, err
}
