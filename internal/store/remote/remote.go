// Package remote carries a store over gRPC, in chunks.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

// Store is a [store.Durable] behind a [Server]. It tries each call once.
type Store struct{ service services.BlobServiceClient }

// New returns the store at the other end of conn, which comes from [rpc.Dial].
func New(conn grpc.ClientConnInterface) Store { return Store{services.NewBlobServiceClient(conn)} }

// Has implements [store.Durable].
func (s Store) Has(ctx context.Context, blob *pb.Blob) (bool, error) {
	response, err := s.service.HasBlob(ctx, &pb.HasBlobRequest{Blob: blob})
	return response.GetPresent(), fromStatus(err)
}

// Put sends data, unless the store has it.
func (s Store) Put(ctx context.Context, data []byte) (*pb.Blob, error) {
	blob := store.Name(data)
	return blob, s.Send(ctx, blob, data)
}

// Send is Put for data that has been named.
func (s Store) Send(ctx context.Context, blob *pb.Blob, data []byte) error {
	if present, err := s.Has(ctx, blob); present || err != nil {
		return err
	}
	w, err := s.create(ctx, blob.GetSize())
	if err != nil {
		return err
	}
	defer w.Abort()
	if _, err := w.Write(data); err != nil {
		return err
	}
	stored, err := w.Commit()
	if err == nil && !proto.Equal(stored, blob) {
		err = fmt.Errorf("blob %s changed while it was being sent", blob.GetDigest())
	}
	return err
}

// Read implements [store.Reader].
func (s Store) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	if err := store.CheckRange(blob, offset, length); err != nil {
		return nil, err
	}
	stream, err := s.service.ReadBlob(ctx, &pb.ReadBlobRequest{Blob: blob, Offset: offset, Length: &length})
	if err != nil {
		return nil, fromStatus(err)
	}
	out, received := buffer[:0], buffers.Get().(*rpc.Encoded)
	defer buffers.Put(received)
	for {
		chunk, err := receive(stream, &pb.ReadBlobResponse{}, received)
		if errors.Is(err, io.EOF) && int64(len(out)) == length {
			return out, nil
		} else if err != nil {
			return nil, fromStatus(err)
		}
		if len(out) == 0 { // only now is the length known to be real
			out = store.Sized(buffer, length)[:0]
		}
		out = append(out, chunk...)
	}
}

// Create implements [store.Store].
func (s Store) Create(ctx context.Context) (store.Writer, error) { return s.create(ctx, 0) }

// Release keeps the blobs, for reuse.
func (Store) Release(...*pb.Blob) {}

func (s Store) create(ctx context.Context, size int64) (*writer, error) {
	ctx, cancel := context.WithCancel(ctx)
	stream, err := s.service.WriteBlob(ctx)
	if err != nil {
		cancel()
		return nil, fromStatus(err)
	}
	return &writer{stream, cancel, size}, nil
}

type writer struct {
	stream services.BlobService_WriteBlobClient
	cancel context.CancelFunc
	size   int64 // announced with the first chunk
}

func (w *writer) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, chunkSize) {
		err := w.stream.Send(&pb.WriteBlobRequest{Chunk: chunk, Size: w.size})
		if errors.Is(err, io.EOF) { // the server has ended the call, and says why
			_, err = w.stream.CloseAndRecv()
		}
		if err != nil {
			return 0, fromStatus(err)
		}
		w.size = 0
	}
	return len(p), nil
}

func (w *writer) Commit() (*pb.Blob, error) {
	response, err := w.stream.CloseAndRecv()
	return response.GetBlob(), fromStatus(err)
}

func (w *writer) Abort() { w.cancel() }
