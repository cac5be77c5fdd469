package arrayio

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
)

// MaxPickle is the most bytes of a PyTorch file's index. The tensors' values lie outside it.
const MaxPickle = 64 << 20

// unpickle reads the pickle that starts data, and returns what follows it. Nothing is imported or run: a class that
// findClass does not know must be [inert].
func unpickle(data []byte, findClass func(module, name string) (any, error), persistent func(any) (any, error)) (value any, rest []byte, err error) {
	size, err := pickleSize(data)
	if err != nil {
		return nil, nil, err
	}
	defer guard(&err)
	u := pickle.NewUnpickler(bytes.NewReader(data[:size]))
	u.FindClass, u.PersistentLoad = findClass, persistent
	if value, err = u.Load(); err != nil {
		return nil, nil, fmt.Errorf("its index is damaged: %.200s", err.Error())
	}
	return value, data[size:], nil
}

// pickleSize walks the opcodes up to STOP. The library allocates whatever length an opcode claims, so each is checked here first.
func pickleSize(data []byte) (int, error) {
	const frame = "\x95"
	// By the size of their argument: the opcodes where it is a value, and those where it is the length of what follows.
	fixed := [...]string{1: "Khq\x80\x82", 2: "M\x83", 4: "Jjr\x84", 8: "G"}
	counted := [...]string{1: "UC\x8a\x8c", 4: "TXB\x8b", 8: "\x8d\x8e\x96" + frame}
	at, end := 0, min(len(data), MaxPickle)
	skipLine := func() {
		line, _, _ := bytes.Cut(data[min(at, end):end], []byte("\n"))
		at += len(line) + 1
	}
	for at < end {
		op := data[at]
		at++
		switch op {
		case '.':
			return at, nil
		case 'c', 'i':
			skipLine()
			skipLine()
		case 'F', 'I', 'L', 'P', 'S', 'V', 'g', 'p':
			skipLine()
		}
		for _, width := range [...]int{1, 2, 4, 8} {
			if strings.IndexByte(fixed[width], op) >= 0 {
				at += width
			} else if strings.IndexByte(counted[width], op) >= 0 {
				var length uint64
				for i := min(at+width, end) - 1; i >= at; i-- {
					length = length<<8 | uint64(data[i])
				}
				if at += width; op != frame[0] || length > uint64(end) {
					at += int(min(length, uint64(end)))
				}
			}
		}
	}
	if end < len(data) {
		return 0, fmt.Errorf("its index is damaged or longer than %d MiB, the limit: save tensors, not lists or NumPy arrays", MaxPickle>>20)
	}
	return 0, errors.New("its index is damaged or cut short")
}

// inert stands for any Python class, function or object other than a tensor or a container. It accepts everything and does nothing.
type inert struct{}

func (inert) Call(...any) (any, error)  { return inert{}, nil }
func (inert) PyNew(...any) (any, error) { return inert{}, nil }
func (inert) PySetState(any) error      { return nil }
func (inert) Set(_, _ any)              {}
func (inert) Append(any)                {}

// A callable is a Python function that is imitated here.
type callable func(args ...any) (any, error)

func (c callable) Call(args ...any) (any, error) { return c(args...) }
