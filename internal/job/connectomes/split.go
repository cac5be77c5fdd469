package connectomes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/stratify"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const (
	// One sample in functionalShare is shown to the trained networks, and never trained on.
	functionalShare = 6
	// One in testShare is the test set, if none is given.
	testShare = 7
	// Any two samples correlate perfectly.
	leastFunctional = 3
	maxClasses      = 10_000
)

// A split is a data set's samples, dealt into their roles.
type split struct {
	train, test, functional *pb.LabelledSamples
	// folds are dealt only for a search.
	folds   []fold
	classes []string
	// shape is one sample's.
	shape []int32
	// testLabels are in the order of test's rows.
	testLabels []int32
}

type fold struct{ train, held *pb.LabelledSamples }

func count(samples *pb.LabelledSamples) int { return int(samples.GetRows().GetShape()[0]) }

func readLabels(ctx context.Context, blobs store.Reader, inputs, labels *pb.ArrayFile, classes int) ([]int32, error) {
	values, err := array.Get[int32](ctx, blobs, labels.GetArray())
	if err != nil {
		return nil, fmt.Errorf("dataset: the labels: %w", err)
	}
	if shape := inputs.GetArray().GetShape(); len(values) == 0 || (len(shape) != 2 && len(shape) != 4) || shape[0] != int64(len(values)) {
		return nil, fmt.Errorf("dataset: inputs of shape %v do not go with %d labels", shape, len(values))
	}
	if slices.Min(values) < 0 || int(slices.Max(values)) >= classes {
		return nil, fmt.Errorf("dataset: the labels must count from 0 through the %d classes", classes)
	}
	return values, nil
}

// splitSamples deals the samples of a complete spec.
func splitSamples(ctx context.Context, blobs store.Store, spec *pb.ConnectomesExperiment) (*split, error) {
	d := spec.GetDataset()
	if d.GetInputs() == nil {
		return nil, errors.New("dataset is missing: name one, as in dataset: mnist")
	} else if len(d.GetClasses()) < 2 || len(d.GetClasses()) > maxClasses {
		return nil, fmt.Errorf("dataset: it has %d classes, and needs from 2 to %d", len(d.GetClasses()), maxClasses)
	}
	labels, err := readLabels(ctx, blobs, d.GetInputs(), d.GetLabels(), len(d.GetClasses()))
	if err != nil {
		return nil, err
	}
	s := &split{classes: d.GetClasses()}
	for _, n := range d.GetInputs().GetArray().GetShape()[1:] {
		s.shape = append(s.shape, int32(n))
	}
	given := &pb.LabelledSamples{Inputs: d.GetInputs().GetArray(), Labels: d.GetLabels().GetArray()}
	tested, rows := given, stratify.All(len(labels))
	var test []int32
	if d.GetTestInputs() != nil {
		if s.testLabels, err = readLabels(ctx, blobs, d.GetTestInputs(), d.GetTestLabels(), len(s.classes)); err != nil {
			return nil, err
		}
		tested, test = &pb.LabelledSamples{Inputs: d.GetTestInputs().GetArray(), Labels: d.GetTestLabels().GetArray()}, stratify.All(len(s.testLabels))
	} else {
		test, rows = stratify.Take(rows, labels, len(rows)/testShare, seed.Rand(spec.GetSeed(), "test"))
		s.testLabels = clustering.Pick(labels, test)
	}
	if d.Samples != nil {
		if int(d.GetSamples()) > len(rows) {
			return nil, fmt.Errorf("dataset.samples is %d, and there are %d", d.GetSamples(), len(rows))
		}
		rows, _ = stratify.Take(rows, labels, int(d.GetSamples()), seed.Rand(spec.GetSeed(), "samples"))
	}
	functional, train := stratify.Take(rows, labels, len(rows)/functionalShare, seed.Rand(spec.GetSeed(), "functional"))
	if err := checkFunctional(spec, clustering.Pick(labels, functional)); err != nil {
		return nil, err
	}
	var errs [3]error
	s.test, errs[0] = subset(ctx, blobs, tested, test)
	s.train, errs[1] = subset(ctx, blobs, given, train)
	s.functional, errs[2] = subset(ctx, blobs, given, functional)
	return s, errors.Join(errs[:]...)
}

// dealFolds divides the training samples for cross-validation.
func (s *split) dealFolds(ctx context.Context, blobs store.Store, spec *pb.ConnectomesExperiment) error {
	folds := int(spec.GetTraining().GetFolds())
	if folds > count(s.train) {
		return fmt.Errorf("training.folds is %d, and there are %d training samples", folds, count(s.train))
	}
	rows, rowsErr := array.Get[int32](ctx, blobs, s.train.GetRows())
	labels, err := array.Get[int32](ctx, blobs, s.train.GetLabels())
	if err := errors.Join(rowsErr, err); err != nil {
		return err
	}
	for _, f := range stratify.Folds(rows, labels, folds, seed.Rand(spec.GetSeed(), "folds")) {
		train, trainErr := subset(ctx, blobs, s.train, f.Rest)
		held, err := subset(ctx, blobs, s.train, f.Held)
		if err := errors.Join(trainErr, err); err != nil {
			return err
		}
		s.folds = append(s.folds, fold{train, held})
	}
	return nil
}

// subset returns some rows of the arrays that whole is drawn from.
func subset(ctx context.Context, blobs store.Putter, whole *pb.LabelledSamples, rows []int32) (*pb.LabelledSamples, error) {
	stored, err := array.Put(ctx, blobs, rows)
	return &pb.LabelledSamples{Inputs: whole.GetInputs(), Labels: whole.GetLabels(), Rows: stored}, err
}

func checkFunctional(spec *pb.ConnectomesExperiment, labels []int32) error {
	if len(labels) < leastFunctional {
		return fmt.Errorf("dataset: the functional set, a sixth of the samples, has %d, and needs %d", len(labels), leastFunctional)
	}
	if !slices.Contains(spec.GetStudies(), pb.Study_STUDY_CLASSES) {
		return nil
	}
	sizes := make([]int, len(spec.GetDataset().GetClasses()))
	for _, label := range labels {
		sizes[label]++
	}
	if least := slices.Min(sizes); least < leastFunctional {
		return fmt.Errorf("dataset: the functional set, a sixth of the samples, has %d of the class %q, and the study of classes needs %d",
			least, spec.GetDataset().GetClasses()[slices.Index(sizes, least)], leastFunctional)
	}
	return nil
}
