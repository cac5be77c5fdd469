package remote

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

// MaxBlobSize is the most bytes that one upload may have.
const MaxBlobSize = 1 << 40

// Server serves a store, on a server from [rpc.NewServer].
type Server struct {
	services.UnimplementedBlobServiceServer
	Store store.Managed
}

// HasBlob implements the service.
func (s Server) HasBlob(ctx context.Context, request *pb.HasBlobRequest) (*pb.HasBlobResponse, error) {
	if err := store.CheckName(request.GetBlob()); err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	present, err := s.Store.Has(ctx, request.GetBlob())
	return &pb.HasBlobResponse{Present: present}, Status(err)
}

// WriteBlob implements the service.
func (s Server) WriteBlob(stream services.BlobService_WriteBlobServer) error {
	received := buffers.Get().(*rpc.Encoded)
	defer buffers.Put(received)
	blob, err := store.Fill(stream.Context(), s.Store, func(w io.Writer) error {
		for size := int64(0); ; {
			var request pb.WriteBlobRequest
			chunk, err := receive(stream, &request, received)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			announced := request.GetSize()
			if max(announced, size+int64(len(chunk))) > MaxBlobSize {
				return status.Errorf(codes.ResourceExhausted, "a blob may have at most %s", humanize.IBytes(MaxBlobSize))
			}
			if announced > 0 && announced-size > s.Store.Free() {
				return status.Errorf(codes.ResourceExhausted, "%v: the coordinator's store has room for %s, and not for %s",
					store.ErrFull, humanize.IBytes(uint64(s.Store.Free())), humanize.IBytes(uint64(announced)))
			}
			if _, err := w.Write(chunk); err != nil {
				return err
			}
			size += int64(len(chunk))
		}
	})
	if err != nil {
		return Status(err)
	}
	return stream.SendAndClose(&pb.WriteBlobResponse{Blob: blob})
}

// ReadBlob implements the service.
func (s Server) ReadBlob(request *pb.ReadBlobRequest, stream services.BlobService_ReadBlobServer) error {
	blob, offset := request.GetBlob(), request.GetOffset()
	length := blob.GetSize() - offset
	if request.Length != nil {
		length = request.GetLength()
	}
	if err := errors.Join(store.CheckName(blob), store.CheckRange(blob, offset, length)); err != nil {
		return status.Error(codes.InvalidArgument, err.Error())
	}
	// A span is whole blocks, so that none is verified twice. A folder's is short, so that it stays in the processor's
	// cache and the caller gets the first at once. Any other costs a request.
	span := int64(8 * chunkSize)
	if _, local := s.Store.(*store.Folder); local {
		span = chunkSize
	}
	buffer := buffers.Get().(*rpc.Encoded)
	defer buffers.Put(buffer)
	*buffer = store.Sized(*buffer, min(length, span))
	for end := offset + length; offset < end; {
		data, err := s.Store.Read(stream.Context(), blob, offset, min(end-offset, span-offset%store.BlockSize), *buffer)
		if err != nil {
			return Status(err)
		}
		for chunk := range slices.Chunk(data, chunkSize) {
			// Send has encoded the chunk when it returns, and no stats handler keeps it, so the buffer may be reused.
			if err := stream.Send(&pb.ReadBlobResponse{Chunk: chunk}); err != nil {
				return err
			}
		}
		offset += int64(len(data))
	}
	return nil
}
