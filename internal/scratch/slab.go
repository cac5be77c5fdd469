package scratch

import (
	"sync"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/pages"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/startup"
)

// A slab is large enough for huge pages, which its pieces alone are not.
const slabSize, leastPiece, mostPiece = 8 << 20, 32 << 10, 1 << 20

var slab struct {
	sync.Mutex
	free []byte
	// asked counts the bytes of all pieces. A process that needs few is better off without a slab.
	asked int
}

// FromSlab is [New] for many buffers that are dropped together. Any of them may keep its neighbours' memory alive.
func FromSlab[T kernel.Float](n int) []T {
	const line = 64
	size := (n*raw.Size[T]() + line - 1) / line * line
	if size < leastPiece || size > mostPiece {
		return New[T](n)
	}
	slab.Lock()
	defer slab.Unlock()
	if slab.asked += size; slab.asked < slabSize/4 {
		return New[T](n)
	}
	if len(slab.free) < size {
		startup.Keep(slabSize)
		slab.free = pages.PreferHuge(make([]byte, slabSize))
	}
	piece := slab.free[:size]
	slab.free = slab.free[size:]
	return raw.Values[T](piece)[:n:n]
}
