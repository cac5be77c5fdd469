package main

import (
	"cmp"
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/dataset"
	"github.com/connectome/connectome/internal/nn"
	"github.com/connectome/connectome/internal/seed"
)

func init() {
	areas["perceptron"] = comparePerceptrons
	areas["convolution"] = compareConvolutions
}

// fashionFolder is where Fashion-MNIST is, or else is downloaded to.
func fashionFolder() string {
	return cmp.Or(os.Getenv("FASHION_MNIST"), filepath.Join(must(os.UserCacheDir()), "connectome", "datasets", "fashion-mnist"))
}

func loadFashion() nn.Data {
	source := dataset.Source{Name: "fashion-mnist", Folder: fashionFolder(), Note: log.Printf}
	train := must(dataset.Load(context.Background(), source)).Train
	return nn.Data{Pixels: train.Pixels, Labels: train.Labels}
}

func someImages(fashion nn.Data, start, end int) nn.Data {
	return nn.Data{Pixels: fashion.Pixels[start*784 : end*784], Labels: fashion.Labels[start:end]}
}

func comparePerceptrons(b *bench) {
	const images = 50000
	a := nn.Architecture{Input: nn.Features(784), Hidden: []int{256, 128}, Outputs: 10, Slope: 0.01}
	ours := timeEpoch(b, a, someImages(loadFashion(), 0, images))
	b.report("Fashion-MNIST epoch, 784-256-128-10, one core", "PyTorch", ours, rival[float64](b, 1, "training.perceptron_epoch", a.Hidden), 2)
	ours = timeEpoch(b, a, noise(a, images))
	b.report("The same on noise, with no zero pixels to skip", "PyTorch", ours, rival[float64](b, 1, "training.perceptron_epoch", a.Hidden), 0)
}

// compareConvolutions trains the paper's CIFAR-10 network on noise: neither side's time depends on the pixels.
func compareConvolutions(b *bench) {
	a := nn.Architecture{
		Input: nn.Shape{Channels: 3, Height: 32, Width: 32}, Blocks: [][]int{{32, 32}, {64, 64}, {128, 128}},
		Hidden: []int{256, 128}, Outputs: 10, Slope: 0.01,
	}
	const task = "CIFAR-10 network, 500 images, one core"
	ours := timeEpoch(b, a, noise(a, 500))
	b.report(task, "PyTorch", ours, rival[float64](b, 1, "training.convolution_epoch", a.Torch(), false), 2)
	b.report(task, "PyTorch, channels last", ours, rival[float64](b, 1, "training.convolution_epoch", a.Torch(), true), 1)
	a.BatchNorm = true
	ours = timeEpoch(b, a, noise(a, 500))
	b.report("The same with batch norm", "PyTorch, channels last", ours, rival[float64](b, 1, "training.convolution_epoch", a.Torch(), true), 1)
}

func noise(a nn.Architecture, images int) nn.Data {
	random := seed.Rand(1)
	d := nn.Data{Pixels: make([]uint8, images*a.Input.Size()), Labels: make([]int32, images)}
	for i := range d.Pixels {
		d.Pixels[i] = uint8(random.Uint32())
	}
	for i := range d.Labels {
		d.Labels[i] = random.Int32N(int32(a.Outputs))
	}
	return d
}

// timeEpoch times the paper's training, and leaves the data for the rival. PyTorch must find the same loss for the
// trained network.
func timeEpoch(b *bench, a nn.Architecture, d nn.Data) (seconds float64) {
	ctx, network := context.Background(), must(nn.New(a, 1))
	seconds = fastest(3, func() {
		check(network.Train(ctx, d, nn.Training{Epochs: 1, Batch: 50, Optimizer: nn.SGD{Rate: 0.01, Momentum: 0.9}}))
	})

	shape := []int{len(d.Labels), a.Input.Channels, a.Input.Height, a.Input.Width}
	if len(a.Blocks) == 0 {
		shape = shape[:2]
	}
	check(arrayio.Save(filepath.Join(b.dir, "data.npz"), arrayio.Slice("pixels", d.Pixels, shape...), arrayio.Slice("labels", d.Labels, shape[0])))
	var state []arrayio.Output
	for _, tensor := range network.Tensors() {
		state = append(state, arrayio.Slice(tensor.Name, tensor.Values, tensor.Shape...))
	}
	check(arrayio.Save(filepath.Join(b.dir, "state.npz"), state...))
	agree("the trained network's loss", must(network.Evaluate(ctx, d)).Loss, rival[float64](b, 1, "training.loss", a.Torch()), 1e-5)
	return seconds
}
