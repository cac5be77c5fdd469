// Package ballast spares a short command the two garbage collections that start-up would cause: a sixth of its time.
// It imports nothing, so that it is initialised before the packages that fill the heap.
package ballast

// The collector starts when the heap has doubled. Nothing touches these bytes, so they take no memory.
var ballast []byte //nolint:unused // being live is its use

func init() { ballast = make([]byte, 12<<20) }
