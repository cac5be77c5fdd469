package client

import (
	"context"
	"errors"
	"os"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/dataset"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// An experimentUpload replaces the paths in an experiment with arrays. It reads once what a sweep's points share.
type experimentUpload struct {
	client  *Client
	session Session
	done    map[string]proto.Message
	inputs  []os.FileInfo
}

// uploadExperiment returns a copy of spec that names no file, and the array files that it read.
func (c *Client) uploadExperiment(ctx context.Context, s Session, spec proto.Message) (proto.Message, []os.FileInfo, error) {
	u := &experimentUpload{client: c, session: s, done: map[string]proto.Message{}}
	spec = proto.Clone(spec)
	err := protorange.Range(spec.ProtoReflect(), func(path protopath.Values) error {
		message, ok := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !ok {
			return nil
		}
		switch m := message.Interface().(type) {
		case *pb.Dataset:
			samples := m.Samples
			m.Samples = nil
			defer func() { m.Samples = samples }()
			return replaceOnce(ctx, u, m, u.dataset)
		case *pb.ArrayFile:
			if m.GetArray() == nil { // or else it is a data set's, uploaded just now
				return replaceOnce(ctx, u, m, u.arrayFile)
			}
		}
		return nil
	})
	return spec, u.inputs, err
}

// replaceOnce overwrites m with what upload makes of it, or made of its equal.
func replaceOnce[M proto.Message](ctx context.Context, u *experimentUpload, m M, upload func(context.Context, M) (M, error)) error {
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		return err
	}
	key := string(proto.MessageName(m)) + string(encoded)
	if u.done[key] == nil {
		if u.done[key], err = upload(ctx, m); err != nil {
			return err
		}
	}
	proto.Reset(m)
	proto.Merge(m, u.done[key])
	return nil
}

func (u *experimentUpload) noteInput(file *pb.ArrayFile) {
	path, _ := arrayio.SplitKeys(file.GetPath())
	if info, err := os.Stat(path); err == nil {
		u.inputs = append(u.inputs, info)
	}
}

func (u *experimentUpload) arrayFile(ctx context.Context, source *pb.ArrayFile) (*pb.ArrayFile, error) {
	u.noteInput(source)
	a, file, err := arrayio.OpenArray(source.GetPath())
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // read only
	switch {
	case a.Type == arrayio.Uint8:
		return putCopy[uint8](ctx, u.session, a)
	case a.Type.FitsFloat32():
		return putCopy[float32](ctx, u.session, a)
	default:
		return putCopy[float64](ctx, u.session, a)
	}
}

// putCopy uploads an array whose file is about to close.
func putCopy[T array.Element](ctx context.Context, s Session, a *arrayio.Array) (*pb.ArrayFile, error) {
	values, err := arrayio.Values[T](a)
	if err != nil {
		return nil, err
	}
	return putArrayFile(ctx, s, slices.Clone(values), a.Shape...)
}

func putArrayFile[T array.Element](ctx context.Context, s Session, values []T, shape ...int) (*pb.ArrayFile, error) {
	stored, err := array.Put(ctx, s, values, shape...)
	return &pb.ArrayFile{Array: stored}, err
}

func (u *experimentUpload) dataset(ctx context.Context, d *pb.Dataset) (*pb.Dataset, error) {
	set, err := u.readDataset(ctx, d)
	if err != nil {
		return nil, err
	}
	uploaded := &pb.Dataset{Name: d.GetName(), Classes: set.Classes}
	if names := d.GetClasses(); len(names) == len(set.Classes) {
		uploaded.Classes = names
	} else if len(names) > 0 {
		return nil, errors.New("dataset.classes must have one name for each of the labels " + arrayio.List(set.Classes, 12))
	}
	if uploaded.Inputs, uploaded.Labels, err = u.samples(ctx, set.Train); err == nil && len(set.Test.Labels) > 0 {
		uploaded.TestInputs, uploaded.TestLabels, err = u.samples(ctx, set.Test)
	}
	return uploaded, err
}

func (u *experimentUpload) readDataset(ctx context.Context, d *pb.Dataset) (*dataset.Set, error) {
	files := []*pb.ArrayFile{d.GetInputs(), d.GetLabels(), d.GetTestInputs(), d.GetTestLabels()}
	if !slices.ContainsFunc(files, func(f *pb.ArrayFile) bool { return f != nil }) {
		return dataset.Load(ctx, dataset.Source{Name: d.GetName(), Folder: d.GetPath(), Mirror: d.GetMirror(), Note: u.client.notef})
	}
	if d.GetPath() != "" || d.GetInputs() == nil || d.GetLabels() == nil || (d.GetTestInputs() == nil) != (d.GetTestLabels() == nil) {
		return nil, errors.New("dataset: give either a path, or inputs and labels (and test_inputs with test_labels, if there is a test set)")
	}
	for _, file := range files {
		u.noteInput(file)
	}
	return dataset.FromArrays(dataset.Arrays{
		Inputs: d.GetInputs().GetPath(), Labels: d.GetLabels().GetPath(),
		TestInputs: d.GetTestInputs().GetPath(), TestLabels: d.GetTestLabels().GetPath(), ChannelsLast: d.ChannelsLast,
	})
}

func (u *experimentUpload) samples(ctx context.Context, s dataset.Samples) (inputs, labels *pb.ArrayFile, err error) {
	shape := append([]int{len(s.Labels)}, s.Shape...)
	if s.Values != nil {
		inputs, err = putArrayFile(ctx, u.session, s.Values, shape...)
	} else {
		inputs, err = putArrayFile(ctx, u.session, s.Pixels, shape...)
	}
	if err == nil {
		labels, err = putArrayFile(ctx, u.session, s.Labels)
	}
	return inputs, labels, err
}
