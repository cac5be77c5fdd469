package runtimes

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func TestGolden(t *testing.T) {
	jobtest.Golden(t, "943b7907 -> 0e0fe64d", func(store.Store) proto.Message { return &pb.ModularTask{Nodes: 30, Modules: 3, Seed: 1, Spill: true} })
}

func TestEdgesAreStrongerWithinModules(t *testing.T) {
	const n, modules = 700, 3
	rng, squares := seed.Rand(1), map[bool][]float64{}
	for i := range n {
		for k, w := range appendRow(nil, rng, i, n, modules) {
			within := i*modules/n == (i+1+k)*modules/n
			squares[within] = append(squares[within], float64(w*w))
		}
	}
	// The mean square is the variance plus the chance of a strong edge.
	for within, want := range map[bool]float64{true: 0.25 + 0.55, false: 0.25 + 0.45} {
		if got := stat.Mean(squares[within], nil); math.Abs(got-want) > 0.012 {
			t.Errorf("within a module %v: the mean square is %v, want %v", within, got, want)
		}
	}
}
