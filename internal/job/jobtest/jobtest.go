// Package jobtest helps to test jobs and tasks.
package jobtest

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/store"
)

// Must returns value, and panics on err.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Runner returns a local runner that lasts as long as the test.
func Runner(t testing.TB, o local.Options) *local.Runner {
	t.Helper()
	r := Must(local.New(o))
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// Golden pins a task's result at each assembly level. It fails when the result changes, so that the kind's version must.
// makeSpec builds the task from inputs that it puts in the given store. want is "INPUT DIGEST -> RESULT DIGEST".
func Golden(t *testing.T, want string, makeSpec func(store.Store) proto.Message) {
	t.Helper()
	const class = "amd64-fma"
	if kernel.Class() != class {
		t.Skipf("golden digests are of class %s, and this is %s", class, kernel.Class())
	}
	blobs := Must(store.OpenFolder(t.TempDir()))
	spec := makeSpec(blobs)
	for level := range kernel.Levels {
		if kernel.Class() != class {
			continue
		}
		result := sha256.Sum256(Must(job.Encode(Must(job.RunTask(t.Context(), blobs, spec)))))
		if got := fmt.Sprintf("%.8s -> %x", Must(job.Digest(spec, class)), result[:4]); got != want {
			t.Errorf("%v: got %q, want %q; if only the result differs, raise the task's version", level, got, want)
		}
	}
}
