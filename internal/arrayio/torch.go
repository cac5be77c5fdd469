package arrayio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/nlpodyssey/gopickle/types"
)

// maxNesting is how deep the containers inside a file may go.
const maxNesting = 32

// A torchStorage is the flat memory that tensors view.
type torchStorage struct {
	stored Type
	length int
	// values is set once the index has been read.
	values *Array
	err    error
}

type torchTensor struct {
	storage        *torchStorage
	offset         int
	shape, strides []int
}

// A torchIndex is the pickle of a file, which names storages by key.
// Its methods panic on a malformed pickle, which unpickle reports.
type torchIndex struct {
	root     any
	storages map[string]*torchStorage
}

func readTorchIndex(data []byte) (index *torchIndex, rest []byte, err error) {
	index = &torchIndex{storages: map[string]*torchStorage{}}
	index.root, rest, err = unpickle(data, findTorchClass, index.storage)
	return index, rest, err
}

// storage resolves ("storage", class, key, device, length).
func (x *torchIndex) storage(id any) (any, error) {
	fields := *id.(*types.Tuple)
	if fields[0] != "storage" {
		return inert{}, nil
	}
	key := fields[2].(string)
	if x.storages[key] == nil {
		stored, _ := fields[1].(Type)
		x.storages[key] = &torchStorage{stored: stored, length: pythonInt(fields[4]), err: errors.New("its values are missing")}
	}
	return x.storages[key], nil
}

func findTorchClass(module, name string) (any, error) {
	switch module + "." + name {
	case "torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_tensor_v3":
		return callable(func(args ...any) (any, error) {
			return &torchTensor{args[0].(*torchStorage), pythonInt(args[1]), pythonInts(args[2]), pythonInts(args[3])}, nil
		}), nil
	case "torch._utils._rebuild_parameter", "torch._utils._rebuild_parameter_with_state":
		return callable(func(args ...any) (any, error) { return args[0], nil }), nil
	case "torch._tensor._rebuild_from_type_v2": // a subclass of Tensor: (function, class, arguments, state)
		return callable(func(args ...any) (any, error) { return args[0].(types.Callable).Call(*args[2].(*types.Tuple)...) }), nil
	case "collections.defaultdict", "__builtin__.dict":
		return callable(func(...any) (any, error) { return types.NewDict(), nil }), nil
	}
	if t := findType(func(t Type) bool { return name != "" && spellings[t].torch == name }); module == "torch" && t != 0 {
		return t, nil
	}
	return inert{}, nil
}

func pythonInt(value any) int {
	if n, ok := value.(*big.Int); ok && n.IsInt64() {
		return int(n.Int64())
	}
	return value.(int)
}

func pythonInts(tuple any) []int {
	var ints []int
	for _, value := range *tuple.(*types.Tuple) {
		ints = append(ints, pythonInt(value))
	}
	return ints
}

func (s *torchStorage) fill(available int, bigEndian bool, load func() ([]byte, error)) {
	if s.stored == 0 {
		s.err = errors.New("it is not of a plain real type: save tensor.float() instead")
		return
	}
	s.values, s.err = newArray(layout{stored: s.stored, shape: []int{s.length}, bigEndian: bigEndian}, available, load)
}

// readTorch reads the zip format that torch.save has written since PyTorch 1.6.
func (f *File) readTorch(z archive, pickled *zip.File) error {
	entries := map[string]*zip.File{}
	for _, entry := range z.File {
		entries[strings.TrimPrefix(entry.Name, path.Dir(pickled.Name)+"/")] = entry
	}
	read := func(entry *zip.File) ([]byte, error) {
		size, load, err := z.open(entry)
		if err != nil {
			return nil, err
		} else if size > MaxPickle {
			return nil, fmt.Errorf("its index is longer than %d MiB, the limit: save tensors, not lists or NumPy arrays", MaxPickle>>20)
		}
		return load()
	}
	data, err := read(pickled)
	if err != nil {
		return err
	}
	index, _, err := readTorchIndex(data)
	if err != nil {
		return err
	}
	var order []byte
	if entry := entries["byteorder"]; entry != nil {
		if order, err = read(entry); err != nil {
			return err
		}
	}
	for key, s := range index.storages {
		if entry := entries["data/"+key]; entry != nil {
			size, load, err := z.open(entry)
			if err != nil {
				return err
			}
			s.fill(size, string(order) == "big", load)
		}
	}
	return f.addTensors(index.root)
}

// readLegacyTorch reads the older format: three pickles of preamble, the index, the storages' keys, and then each storage
// after its length.
func (f *File) readLegacyTorch(data []byte) error {
	const magic = "1950a86a20f9469cfc6c"
	var pickles [5]*torchIndex
	for i := range pickles {
		var err error
		pickles[i], data, err = readTorchIndex(data)
		if n, ok := pickles[0].root.(*big.Int); !ok || n.Text(16) != magic {
			return errors.New("it is a Python pickle, which is never loaded: save it with np.save, torch.save or safetensors")
		} else if err != nil {
			return err
		}
	}
	index := pickles[3]
	keys, ok := pickles[4].root.(*types.List)
	if !ok {
		return errors.New("its index is damaged")
	}
	for _, key := range *keys {
		name, _ := key.(string)
		s := index.storages[name]
		if s == nil || len(data) < 8 || binary.LittleEndian.Uint64(data) != uint64(s.length) {
			return errors.New("it is damaged or cut short")
		}
		if s.fill(len(data)-8, false, inPlace(data[8:])); s.err != nil {
			return s.err
		}
		data = data[8+s.length*s.stored.size():]
	}
	return f.addTensors(index.root)
}

// addTensors lists the tensors in nested dicts, lists and tuples, with keys such as "model.fc1.weight".
func (f *File) addTensors(root any) error {
	// A pickle can hold a container inside itself, or many times over.
	seen := map[any]bool{}
	var walk func(key string, value any, depth int) error
	walk = func(key string, value any, depth int) error {
		if t, ok := value.(*torchTensor); ok {
			a, err := t.array()
			return f.add(key, a, err)
		}
		items := pythonItems(value, seen)
		if len(items) > 0 && (depth == maxNesting || len(key) > 1<<10) {
			return fmt.Errorf("its containers are nested more than %d deep, the limit", maxNesting)
		}
		for _, item := range items {
			switch item.Key.(type) {
			case string, int, float64, bool:
				if err := walk(joinKey(key, fmt.Sprintf("%.256s", fmt.Sprint(item.Key))), item.Value, depth+1); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := walk("", root, 0); err != nil || len(f.Arrays) > 0 {
		return err
	}
	return errors.New("it holds no dense tensor outside Python objects, which are never loaded: save model.state_dict(), a tensor, or a dict of tensors")
}

func joinKey(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + "." + inner
}

// pythonItems returns what a container holds, the first time that it is seen.
func pythonItems(value any, seen map[any]bool) (items []types.DictEntry) {
	switch value.(type) {
	case *types.Dict, *types.OrderedDict, *types.List, *types.Tuple:
		if seen[value] {
			return nil
		}
		seen[value] = true
	}
	var sequence []any
	switch container := value.(type) {
	case *types.Dict:
		return *container
	case *types.OrderedDict:
		for e := container.List.Front(); e != nil; e = e.Next() {
			entry := e.Value.(*types.OrderedDictEntry)
			items = append(items, types.DictEntry{Key: entry.Key, Value: entry.Value})
		}
	case *types.List:
		sequence = *container
	case *types.Tuple:
		sequence = *container
	}
	for i, item := range sequence {
		items = append(items, types.DictEntry{Key: i, Value: item})
	}
	return items
}

func (t *torchTensor) array() (*Array, error) {
	if t.storage.err != nil {
		return nil, t.storage.err
	}
	a := *t.storage.values
	return &a, a.restride(t.offset, t.shape, t.strides)
}
