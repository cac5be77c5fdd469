package coordinator

import (
	"sync"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// reusedBlobs are those that jobs have reached for since a collection began, which its reading of the records may have
// missed. A blob is either spared before its deletion, or found missing after it.
type reusedBlobs struct {
	mu      sync.Mutex
	digests map[string]bool // nil between collections
}

// track notes blobs until stop is called.
func (r *reusedBlobs) track() (stop func()) {
	r.reset(map[string]bool{})
	return func() { r.reset(nil) }
}

func (r *reusedBlobs) reset(digests map[string]bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.digests = digests
}

// spare must come before the caller looks for the blobs.
func (r *reusedBlobs) spare(blobs ...*pb.Blob) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.digests != nil {
		for _, blob := range blobs {
			r.digests[blob.GetDigest()] = true
		}
	}
}

// unlessSpared calls remove if no job has reached for the blob, and lets none do so meanwhile.
func (r *reusedBlobs) unlessSpared(digest string, remove func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.digests[digest] {
		return nil
	}
	return remove()
}
