package arrayio

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/nlpodyssey/safetensors"
)

// isSafetensors knows the format, which has no magic number, by the length of a header and then its opening brace.
func isSafetensors(data []byte) bool {
	return len(data) > 8 && binary.LittleEndian.Uint32(data[4:]) == 0 && data[8] == '{'
}

func (f *File) readSafetensors(data []byte) (err error) {
	defer guard(&err)
	headerSize, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		return fmt.Errorf("it is damaged, cut short, or holds a type other than integers and floats of 16 bits or more: %.200s", err.Error())
	}
	f.Metadata = header.Metadata()
	tensors := header.Tensors()
	for _, key := range slices.SortedFunc(maps.Keys(tensors), CompareNatural) {
		info := tensors[key]
		l := layout{stored: findType(func(t Type) bool { return spellings[t].safetensors == info.DType.String() })}
		for _, n := range info.Shape {
			l.shape = append(l.shape, int(n))
		}
		body := data[8+headerSize:][info.DataOffsets[0]:info.DataOffsets[1]]
		a, err := newArray(l, len(body), inPlace(body))
		if err := f.add(key, a, err); err != nil {
			return err
		}
	}
	return nil
}
