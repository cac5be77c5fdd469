// Package seed derives independent random streams from one seed, so that no result depends on which work ran first.
package seed

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// Derive returns the seed of the stream that labels name, such as ("network", "dropout", 3).
func Derive(base uint64, labels ...any) uint64 {
	text := fmt.Append(nil, base)
	for _, label := range labels {
		text = fmt.Appendf(text, "\x00%v", label)
	}
	sum := sha256.Sum256(text)
	return binary.LittleEndian.Uint64(sum[:])
}

// Rand returns the generator of the stream that labels name.
func Rand(base uint64, labels ...any) *rand.Rand {
	return rand.New(rand.NewPCG(Derive(base, labels...), base))
}
