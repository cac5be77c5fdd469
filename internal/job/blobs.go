package job

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Blobs returns every blob that m names, at any depth: a spec's inputs, or a result's outputs.
func Blobs(m proto.Message) []*pb.Blob {
	var blobs []*pb.Blob
	_ = protorange.Range(m.ProtoReflect(), func(path protopath.Values) error { // fails only if this function does
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if blob, ok := message.Interface().(*pb.Blob); ok {
				blobs = append(blobs, blob)
			}
		}
		return nil
	})
	return blobs
}
