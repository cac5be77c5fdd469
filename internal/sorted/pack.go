package sorted

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/raw"
)

// A packed block is the int64 key of its first value, then groups of 64 differences between successive keys.
// A group is one byte, the width in bits of its widest difference, and then that many 64-bit words.
// A value's key is its bits, with all but the sign flipped if it is negative, so that keys ascend with values.
const (
	groupLength = 64
	// maxPackedBlock has a spare word, since bits move a word at a time.
	maxPackedBlock = 8 + BlockLength/groupLength*(1+8*groupLength) + 8
	// A wider difference, at any offset within a byte, would not fit one word.
	maxNarrowWidth = 56
)

// PackedSize estimates the bytes of a packed run of count values of the given size, which spread over 16 octaves.
func PackedSize(count, size int64) int64 {
	mantissa := 23.0
	if size == 8 {
		mantissa = 52
	}
	width := max(mantissa+4-math.Log2(float64(count+1)), -2) + 3
	return int64(float64(count)*width/8) + Blocks(count)*(16+size)
}

// pack writes a block, and returns its length.
func pack[T kernel.Float](dst []byte, values []T) int {
	if unsafe.Sizeof(T(0)) == 4 {
		return packBits(dst, raw.Values[int32](raw.Bytes(values)))
	}
	return packBits(dst, raw.Values[int64](raw.Bytes(values)))
}

// unpack reads a block of len(values), and returns its length. The fences that end a run are the spare word.
func unpack[T kernel.Float](values []T, src []byte) int {
	if unsafe.Sizeof(T(0)) == 4 {
		return unpackBits(raw.Values[int32](raw.Bytes(values)), src)
	}
	return unpackBits(raw.Values[int64](raw.Bytes(values)), src)
}

// flip turns a value's bits into its key, and back.
func flip[I int32 | int64](x I) I {
	sign := 8*unsafe.Sizeof(x) - 1
	return x ^ (x >> sign &^ (I(-1) << sign))
}

func packBits[I int32 | int64](dst []byte, values []I) int {
	binary.LittleEndian.PutUint64(dst, uint64(int64(flip(values[0]))))
	single, _ := any(values).([]int32)
	size := 8
	for first := 0; first < len(values); first += groupLength {
		if single != nil && first > 0 {
			if width, ok := kernel.PackDeltas(dst[size+1:], single[first-1:]); ok {
				dst[size] = byte(width)
				size += 1 + 8*width
				continue
			}
		}
		previous := int64(flip(values[max(first-1, 0)]))
		var differences [groupLength]uint64
		var all uint64
		for i, v := range values[first:min(first+groupLength, len(values))] {
			key := int64(flip(v))
			differences[i%groupLength], previous = uint64(key-previous), key
			all |= differences[i%groupLength]
		}
		width := uint(bits.Len64(all))
		if width > maxNarrowWidth {
			width = 64
		}
		dst[size] = byte(width)
		packGroup(dst[size+1:], &differences, width)
		size += 1 + 8*int(width)
	}
	return size
}

func packGroup(dst []byte, differences *[groupLength]uint64, width uint) {
	var word uint64
	var used uint
	for _, d := range differences {
		word |= d << (used & 63)
		if used += width; used >= 64 {
			binary.LittleEndian.PutUint64(dst, word)
			dst, used = dst[8:], used-64
			word = d >> (width - used)
		}
	}
}

func unpackBits[I int32 | int64](values []I, src []byte) int {
	key, size := I(binary.LittleEndian.Uint64(src)), 8
	single, _ := any(values).([]int32)
	for first := 0; first < len(values); first += groupLength {
		width := uint(src[size])
		group := src[size+1:][:8*width+8]
		size += 1 + 8*int(width)
		if single != nil {
			if last, ok := kernel.UnpackDeltas(single[first:], group, int(width), int32(key)); ok {
				key = I(last)
				continue
			}
		}
		out, mask, at := values[first:min(first+groupLength, len(values))], uint64(1)<<width-1, uint(0)
		for i := range out {
			key += I(binary.LittleEndian.Uint64(group[at/8:]) >> (at % 8) & mask)
			out[i], at = flip(key), at+width
		}
	}
	return size
}
