// Package sorted stores ascending values as runs, and reads many runs as one sequence from any rank.
//
// A run is cut into blocks of [BlockLength] values. A block's first value is its fence, and the fences end the run.
// Before them, a plain run has its values. A packed run has its blocks, then the int64 offset of each. All is little-endian.
package sorted

import (
	"bufio"
	"io"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/raw"
)

// BlockLength is the number of values in every block but a run's last.
const BlockLength = 4096

// Blocks returns the number of blocks, and so of fences, of count values.
func Blocks[N int | int64](count N) N { return (count + BlockLength - 1) / BlockLength }

func appendFences[T kernel.Float](dst, values []T) []T {
	for i := 0; i < len(values); i += BlockLength {
		dst = append(dst, values[i])
	}
	return dst
}

// Plain returns the plain run of values, in their own memory if that has room for the fences.
func Plain[T kernel.Float](values []T) []byte { return raw.Bytes(appendFences(values, values)) }

// WritePacked writes the packed run of values.
func WritePacked[T kernel.Float](w io.Writer, values []T) error {
	out := bufio.NewWriterSize(w, int(min(1<<20, PackedSize(int64(len(values)), int64(raw.Size[T]()))))+maxPackedBlock)
	offsets := make([]int64, 0, Blocks(len(values)))
	block := make([]byte, maxPackedBlock)
	for i, offset := 0, 0; i < len(values); i += BlockLength {
		size := pack(block, values[i:min(i+BlockLength, len(values))])
		if _, err := out.Write(block[:size]); err != nil {
			return err
		}
		offsets, offset = append(offsets, int64(offset)), offset+size
	}
	// The writer keeps its first error for Flush.
	_, _ = out.Write(raw.Bytes(offsets))
	_, _ = out.Write(raw.Bytes(appendFences(nil, values)))
	return out.Flush()
}

// Run is a stored run.
type Run struct {
	Count  int64
	Packed bool
	// Size is the run's length in bytes.
	Size int64
	// Read returns bytes of the run, perhaps in buffer. They are not changed.
	Read func(offset, length int64, buffer []byte) ([]byte, error)
}

// readSize returns how much of each of so many runs is read at once. Reads of packed runs end at its multiples.
// It is a durable store's unit of verification, unless the runs are too many to hold that much of each.
func readSize(runs int) int64 {
	const most, least, total = 256 << 10, 32 << 10, 32 << 20
	size := int64(most)
	for size > least && size*int64(runs) > total {
		size /= 2
	}
	return size
}

func sizeOf[T kernel.Float]() int64 { return int64(raw.Size[T]()) }

func fencesOf[T kernel.Float](r Run) ([]T, error) {
	size := Blocks(r.Count) * sizeOf[T]()
	data, err := r.Read(r.Size-size, size, nil)
	return raw.Values[T](data), err
}

// A runReader yields a run's values in order.
type runReader[T kernel.Float] struct {
	Run
	readSize int64
	// pending is what has been read and not yet taken. The caller takes from its front.
	pending []T
	// next is the rank after pending.
	next int64

	// For a packed run, bytes holds what has been read before offset and not yet unpacked.
	bytes, buffer []byte
	offset        int64
	block         []T
}

func openRun[T kernel.Float](run Run, block, readSize int64) (*runReader[T], error) {
	r := &runReader[T]{Run: run, readSize: readSize, next: block * BlockLength}
	if !run.Packed {
		return r, nil
	}
	if blocks := Blocks(run.Count); block > 0 {
		data, err := run.Read(run.Size-blocks*sizeOf[T]()-(blocks-block)*8, 8, nil)
		if err != nil {
			return nil, err
		}
		r.offset = raw.Values[int64](data)[0]
	}
	r.buffer = make([]byte, min(readSize, run.Size)+maxPackedBlock)
	r.block = make([]T, min(BlockLength, run.Count))
	return r, nil
}

// fill reads on if nothing is pending. Afterwards nothing is pending only at the end of the run.
func (r *runReader[T]) fill() error {
	if len(r.pending) > 0 || r.next == r.Count {
		return nil
	}
	if !r.Packed {
		size := sizeOf[T]()
		data, err := r.Read(r.next*size, min(r.readSize, (r.Count-r.next)*size), nil)
		r.pending = raw.Values[T](data)
		r.next += int64(len(r.pending))
		return err
	}
	for len(r.bytes) < maxPackedBlock && r.offset < r.Size {
		kept := copy(r.buffer, r.bytes)
		data, err := r.Read(r.offset, min(r.readSize-r.offset%r.readSize, r.Size-r.offset), r.buffer[kept:])
		if err != nil {
			return err
		}
		r.bytes = r.buffer[:kept+copy(r.buffer[kept:], data)]
		r.offset += int64(len(data))
	}
	r.pending = r.block[:min(BlockLength, r.Count-r.next)]
	r.bytes = r.bytes[unpack(r.pending, r.bytes):]
	r.next += int64(len(r.pending))
	return nil
}
