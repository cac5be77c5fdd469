package job

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Blobs returns every blob that m names, at any depth: a spec's inputs, or a result's outputs.
func Blobs(m proto.Message) (blobs []*pb.Blob) {
	Walk(m, func(m proto.Message) {
		if blob, ok := m.(*pb.Blob); ok {
			blobs = append(blobs, blob)
		}
	})
	return blobs
}

// Walk visits m and each message within it, those in an Any too. It runs for every task, so unlike protorange it does
// not stop at each number of a list.
func Walk(m proto.Message, visit func(proto.Message)) {
	visit(m)
	if wrapped, ok := m.(*anypb.Any); ok {
		if inner, err := wrapped.UnmarshalNew(); err == nil {
			Walk(inner, visit)
		}
	}
	message := m.ProtoReflect()
	for fields, i := message.Descriptor().Fields(), 0; i < fields.Len(); i++ {
		switch field := fields.Get(i); {
		case field.Message() == nil || !message.Has(field) || (field.IsMap() && field.MapValue().Message() == nil):
		case field.IsMap():
			message.Get(field).Map().Range(func(_ protoreflect.MapKey, value protoreflect.Value) bool {
				Walk(value.Message().Interface(), visit)
				return true
			})
		case field.IsList():
			for list, j := message.Get(field).List(), 0; j < list.Len(); j++ {
				Walk(list.Get(j).Message().Interface(), visit)
			}
		default:
			Walk(message.Get(field).Message().Interface(), visit)
		}
	}
}
