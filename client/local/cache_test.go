package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/atomicfile"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var (
	storing = job.DefineTask(1, func(ctx context.Context, blobs store.Store, text *wrapperspb.StringValue) (*pb.Blob, error) {
		return blobs.Put(ctx, []byte(text.GetValue()))
	})
	// The job returns its task's blob unread, as an experiment does with what it exports.
	_ = job.DefineJob(func(ctx context.Context, r job.Runner, text *wrapperspb.StringValue) (*pb.Blob, error) {
		made, err := storing.Run(ctx, r, "storing", []job.Task[*wrapperspb.StringValue]{{Spec: text}})
		if err != nil {
			return nil, err
		}
		return made[0], nil
	})
)

func TestARunMendsItsCache(t *testing.T) {
	const text = "a network"
	cache := t.TempDir()
	run := func() {
		s := jobtest.Must(backend{}.Begin(t.Context(), client.SessionOptions{Cache: cache}))
		blob := jobtest.Must(s.Execute(t.Context(), wrapperspb.String(text))).(*pb.Blob)
		got, err := store.ReadAll(t.Context(), s, blob)
		if err := errors.Join(err, s.Close()); err != nil || string(got) != text {
			t.Fatalf("read %q, %v", got, err)
		}
	}
	run()
	stored, unfinished := filepath.Join(cache, "blobs", store.Name([]byte(text)).GetDigest()), filepath.Join(cache, "blobs", atomicfile.Prefix+"killed")
	damaged := jobtest.Must(os.ReadFile(stored))
	damaged[0] ^= 1
	if err := errors.Join(os.WriteFile(stored, damaged, 0o600), os.WriteFile(unfinished, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	run()
	if _, err := os.Stat(unfinished); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a killed run's file stays: %v", err)
	}
}
