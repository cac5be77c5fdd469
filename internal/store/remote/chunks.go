package remote

import (
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
)

// chunkSize keeps an encoded message within the largest of gRPC's pooled buffers, 1 MiB.
const chunkSize = 3 * store.BlockSize

// A chunked message has its bulk in field 1.
type chunked interface {
	proto.Message
	GetChunk() []byte
}

// buffers hold received messages, and ranges on their way out.
var buffers = sync.Pool{New: func() any { return new(rpc.Encoded) }}

// receive reads the next message into m, all but its chunk, which it returns. That lasts until buffer is used again.
func receive(stream interface{ RecvMsg(any) error }, m chunked, buffer *rpc.Encoded) (chunk []byte, err error) {
	if err := stream.RecvMsg(buffer); err != nil {
		return nil, err
	}
	rest := []byte(*buffer)
	if number, kind, tagSize := protowire.ConsumeTag(rest); number == 1 && kind == protowire.BytesType {
		if value, size := protowire.ConsumeBytes(rest[tagSize:]); size > 0 {
			chunk, rest = value, rest[tagSize+size:]
		}
	}
	if err = proto.Unmarshal(rest, m); m.GetChunk() != nil { // an encoder may write the fields in any order
		chunk = m.GetChunk()
	}
	return chunk, err
}
