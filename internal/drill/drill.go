// Package drill tests the cluster from outside, as real processes over a real etcd.
//
// It defines a job whose tasks can be as slow, large or deadly as a test likes. The test binary links it, and then stands
// in for connectome itself. The program connectome does not link it.
package drill

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	drillpb "github.com/connectome/connectome/proto/connectome/drill/v1"
)

var (
	_     = job.DefineJob(runDrill)
	steps = job.DefineTask(1, runStep)
)

func runDrill(ctx context.Context, r job.Runner, d *drillpb.Drill) (*drillpb.Product, error) {
	sums := sha256.New()
	var last []*drillpb.Product
	for round := range int(d.GetRounds()) {
		tasks := make([]job.Task[*drillpb.Step], d.GetWidth())
		for i := range tasks {
			step := &drillpb.Step{}
			proto.Merge(step, d.GetStep())
			if step.Seed = d.GetSeed()<<40 | uint64(round)<<32 | uint64(i); i == 1 {
				step.Mishap = d.GetMishap()
			}
			if round == int(d.GetRounds())-1 {
				step.Gate = d.GetGate()
			}
			if round > 0 && step.GetOutputSize() > 0 {
				step.Inputs = append(step.Inputs, last[i].GetBlob(), last[(i+1)%len(last)].GetBlob())
			}
			tasks[i] = job.Task[*drillpb.Step]{Name: fmt.Sprint("step ", i), Spec: step, Memory: step.GetMemory()}
		}
		var err error
		if last, err = steps.Run(ctx, r, fmt.Sprint("round ", round), tasks); err != nil {
			return nil, err
		}
		for _, p := range last {
			sums.Write(p.GetSum())
			sums.Write(p.GetPadding())
		}
	}
	text := fmt.Appendf(nil, "%x\n", sums.Sum(nil))
	if d.GetStep().GetOutputSize() > 0 {
		for _, p := range last {
			data, err := store.ReadAll(ctx, r, p.GetBlob())
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "%x\n", sha256.Sum256(data))
		}
	}
	blob, err := r.Put(ctx, text)
	return &drillpb.Product{Blob: blob}, err
}

func runStep(ctx context.Context, blobs store.Store, step *drillpb.Step) (*drillpb.Product, error) {
	switch step.GetMishap() {
	case drillpb.Mishap_MISHAP_ERROR:
		return nil, errors.New("the step went wrong")
	case drillpb.Mishap_MISHAP_PANIC:
		panic("the step went wrong")
	case drillpb.Mishap_MISHAP_EXIT:
		os.Exit(3)
	}
	sum := sha256.New()
	fmt.Fprintln(sum, step.GetSeed())
	for _, input := range step.GetInputs() {
		if err := store.Copy(ctx, sum, blobs, input); err != nil {
			return nil, err
		}
	}
	if sleep := time.Duration(step.GetSleepMilliseconds()) * time.Millisecond; sleep > 0 && !rpc.Pause(ctx, sleep) {
		return nil, ctx.Err()
	}
	for gate := step.GetGate(); gate != "" && exists(gate); {
		if !rpc.Pause(ctx, 10*time.Millisecond) {
			return nil, ctx.Err()
		}
	}
	product := &drillpb.Product{Sum: sum.Sum(nil), Padding: make([]byte, step.GetPadding())}
	random := rand.NewChaCha8([32]byte(product.GetSum()))
	_, err := random.Read(product.GetPadding())
	if step.GetOutputSize() > 0 {
		product.Blob, err = store.Fill(ctx, blobs, func(w io.Writer) error {
			_, err := io.CopyN(w, random, step.GetOutputSize())
			return err
		})
	}
	return product, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
