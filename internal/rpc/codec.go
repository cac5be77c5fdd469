package rpc

import (
	"slices"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// Encoded receives a message as it was sent, in its own memory again and again. It spares bulk data the two copies and
// the garbage of decoding.
type Encoded []byte

// codec is gRPC's own, but for [Encoded].
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(proto.Name)} }

func (c codec) Unmarshal(data mem.BufferSlice, into any) error {
	encoded, ok := into.(*Encoded)
	if !ok {
		return c.CodecV2.Unmarshal(data, into)
	}
	*encoded = slices.Grow((*encoded)[:0], data.Len())[:data.Len()]
	data.CopyTo(*encoded)
	return nil
}
