package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/input"
)

// Arrays names a user's own arrays, each as FILE or FILE:KEY, and labels also as TABLE[:COLUMN]. The test set is optional.
type Arrays struct {
	Inputs, Labels, TestInputs, TestLabels string
	// ChannelsLast, if not nil, says where inputs of four axes have their channels.
	ChannelsLast *bool
}

// FromArrays reads a data set whose labels are numbers or text. Bytes are pixels, and other numbers are taken as they are.
func FromArrays(source Arrays) (*Set, error) {
	set := &Set{}
	labels, err := set.Train.read(source.Inputs, source.Labels, source.ChannelsLast)
	if err != nil {
		return nil, err
	}
	set.Classes = slices.Compact(slices.SortedFunc(slices.Values(labels), arrayio.CompareNatural))
	if err := set.Train.number(labels, set.Classes, source.Labels); err != nil || source.TestInputs == "" {
		return set, err
	}
	if labels, err = set.Test.read(source.TestInputs, source.TestLabels, source.ChannelsLast); err != nil {
		return nil, err
	}
	if !slices.Equal(set.Train.Shape, set.Test.Shape) || (set.Train.Values == nil) != (set.Test.Values == nil) {
		return nil, fmt.Errorf("%s: the samples must have the shape and the type of those in %s", source.TestInputs, source.Inputs)
	}
	return set, set.Test.number(labels, set.Classes, source.TestLabels)
}

func (s *Samples) number(labels, classes []string, source string) error {
	for _, label := range labels {
		number, ok := slices.BinarySearchFunc(classes, label, arrayio.CompareNatural)
		if !ok {
			return fmt.Errorf("%s: the class %q has no training samples", source, label)
		}
		s.Labels = append(s.Labels, int32(number))
	}
	return nil
}

func (s *Samples) read(inputs, labels string, channelsLast *bool) ([]string, error) {
	a, file, err := arrayio.OpenArray(inputs)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // read only
	if a, err = input.WithoutLabels(a, file.Path, labels); err != nil {
		return nil, err
	}
	if err := s.take(a, channelsLast); err != nil {
		return nil, err
	}
	found, err := input.LabelsInOrder(labels, a.Shape[0], "samples of "+inputs)
	return found.Labels, err
}

func (s *Samples) take(a *arrayio.Array, channelsLast *bool) (err error) {
	const mostColours = 4
	switch axes := len(a.Shape); {
	case axes < 2 || axes > 4 || a.Len() == 0:
		return fmt.Errorf("%s is %s, and must be samples x features, or samples x channels x height x width", a.Name, arrayio.FormatShape(a.Shape))
	case a.Len() > MaxValues:
		return fmt.Errorf("%s: %w", a.Name, errTooLarge)
	case axes == 4 && channelsLast == nil && a.Shape[3] <= mostColours:
		return fmt.Errorf("%s is %s: set dataset.channels_last to say whether the last axis is the channels", a.Name, arrayio.FormatShape(a.Shape))
	case axes == 4 && channelsLast != nil && *channelsLast:
		a = a.Permute(0, 3, 1, 2)
	}
	if s.Shape = slices.Clone(a.Shape[1:]); len(s.Shape) == 2 {
		s.Shape = slices.Insert(s.Shape, 0, 1)
	}
	if width := a.Shape[len(a.Shape)-1]; a.Type == arrayio.Uint8 {
		s.Pixels = make([]uint8, a.Len())
		return arrayio.Copy(s.Pixels, width, a)
	} else if s.Values, err = arrayio.Allocate[float32](a.Len()); err != nil {
		return fmt.Errorf("%s: %w", a.Name, err)
	} else if err := arrayio.Copy(s.Values, width, a); err != nil {
		return err
	}
	if i := slices.IndexFunc(s.Values, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }); i >= 0 {
		return fmt.Errorf("%s: sample %d has a value that is missing or infinite", a.Name, 1+i/(a.Len()/a.Shape[0]))
	}
	return nil
}
