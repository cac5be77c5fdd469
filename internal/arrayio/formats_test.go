package arrayio

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zlib"
)

// testdata/write.py made the files of testdata/written from these.
var (
	matrix = []float64{1, 2, 3, 4, 50, 60, 70, 80, 9, 0, 11, 120}
	stack  = []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23}
)

func written(name string) string { return filepath.Join("testdata", "written", name) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, source string) *Array {
	t.Helper()
	a, f, err := OpenArray(source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return a
}

func expectValues(t *testing.T, a *Array, want []float64, shape ...int) {
	t.Helper()
	if got, err := Values[float64](a); err != nil || !slices.Equal(a.Shape, shape) || !slices.EqualFunc(got, want, sameNumber) {
		t.Errorf("%s is %v %v, %v; want %v %v", a.Name, a.Shape, got, err, shape, want)
	}
}

// expectRefusal reads source to its values, and wants an error that names the file and has each of words.
func expectRefusal(t *testing.T, source string, words ...string) {
	t.Helper()
	a, f, err := OpenArray(source)
	if err == nil {
		_, err = Values[float64](a)
		_ = f.Close()
	}
	path, _ := SplitKeys(source)
	for _, word := range append(words, path) {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%s: the error is %v; want one with %q", source, err, word)
		}
	}
}

func TestEveryWriterGivesTheSameMatrix(t *testing.T) {
	paths := must(filepath.Glob(written("matrix-*")))
	if len(paths) < 30 {
		t.Fatalf("only %d files", len(paths))
	}
	for _, path := range paths {
		expectValues(t, open(t, path), matrix, 3, 4)
	}
	if _, err := os.Stat("executed"); err == nil {
		t.Error("a pickle ran its command")
	}
}

func TestContainersKeepTheirKeysInOrder(t *testing.T) {
	for name, c := range map[string]struct{ keys, matrix, stack string }{
		"several.npz":         {"z a ragged", "z", "a"},
		"several.mat":         {"stack study.pad study.fc cells.1 cells.2 z", "study.fc", "stack"},
		"several.pt":          {"model.z.weight model.z.bias model.a.weight model.a.bias hooks.fc.0 hooks.fc.1", "hooks.fc.0", "hooks.fc.1"},
		"several.safetensors": {"layer2 layer10", "layer1*", "layer2"},
	} {
		f := must(Open(written(name), Options{}))
		var keys []string
		for _, a := range f.Arrays {
			keys = append(keys, a.Key)
		}
		if got := strings.Join(keys, " "); got != c.keys {
			t.Errorf("%s has the keys %s; want %s", name, got, c.keys)
		}
		expectValues(t, open(t, written(name)+":"+c.matrix), matrix, 3, 4)
		expectValues(t, open(t, written(name)+":"+c.stack), stack, 2, 3, 4)
		expectRefusal(t, written(name), "several arrays", c.stack)
		expectRefusal(t, written(name)+":absent", `no "absent"`, c.stack)
	}
}

func TestNamesAndText(t *testing.T) {
	want := [][]string{{"x", "y", "z"}, {"left, front", `the "core"`, "c", "d"}}
	if got := open(t, written("matrix-named.csv")).Labels; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the labels are %q; want %q", got, want)
	}
	if got := must(open(t, written("matrix-stored.npz:labels")).Strings()); !slices.Equal(got, []string{"a", "bé", "c"}) {
		t.Errorf("the strings are %q", got)
	}
}

func TestViews(t *testing.T) {
	for _, source := range []string{"several.npz:a", "several.safetensors:layer2"} {
		a := open(t, written(source))
		expectValues(t, a.Index(2, 1).Transpose(), []float64{1, 13, 5, 17, 9, 21}, 3, 2)
		expectValues(t, a.Slice(1, 2, 3).Slice(2, 2, 4).Squeeze(), []float64{10, 11, 22, 23}, 2, 2)
	}
}

func TestIntegersRefuseWhatTheyCannotHold(t *testing.T) {
	for _, x := range []float64{0.5, -1, 256} {
		if values, err := Values[uint8](FromSlice("x", []float64{3, x}, 2)); err == nil {
			t.Errorf("%v became %v", x, values[1])
		}
	}
	if got := must(Values[uint8](FromSlice("x", []float64{3, 255}, 2))); !slices.Equal(got, []uint8{3, 255}) {
		t.Errorf("got %v", got)
	}
}

// matFile is a MAT file of one double matrix whose values are stored as bytes, as MATLAB stores small whole numbers.
func matFile(order binary.AppendByteOrder, version uint16, rows, columns uint32, values ...byte) []byte {
	data := order.AppendUint16(order.AppendUint16(fmt.Appendf(nil, "%-124s", "MATLAB 5.0 MAT-file"), version), 'M'<<8|'I')
	for _, word := range []uint32{miMatrix, 56, 6, 8, 6, 0, 5, 8, rows, columns, 1<<16 | 1} {
		data = order.AppendUint32(data, word)
	}
	data = order.AppendUint32(order.AppendUint32(append(data, "m\x00\x00\x00"...), 2), uint32(len(values)))
	return append(append(data, values...), make([]byte, 8-len(values))...)
}

func TestMATDoublesStoredAsBytes(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		a := open(t, save(t, "m.mat", matFile(order, 0x100, 2, 3, 1, 2, 3, 4, 5, 6)))
		if expectValues(t, a, []float64{1, 3, 5, 2, 4, 6}, 2, 3); a.Type != Float64 {
			t.Errorf("the type is %v", a.Type)
		}
	}
}

func TestRefusalsGiveAdvice(t *testing.T) {
	expectRefusal(t, written("objects.npy"), "np.stack")
	expectRefusal(t, written("several.npz:ragged"), "np.stack")
	expectRefusal(t, written("complex.npy"), "complex")
	expectRefusal(t, written("several.mat:z"), "complex")
	expectRefusal(t, written("records.npy"), "astype(float)")
	expectRefusal(t, written("sparse.npz"), "edge list")
	expectRefusal(t, written("module.pt"), "state_dict")
	expectRefusal(t, written("python.pkl"), "never loaded")
	expectRefusal(t, written("absent.npy"))
	expectRefusal(t, save(t, "m.mat", matFile(binary.LittleEndian, 0x200, 1, 1, 1)), "-v7")
	expectRefusal(t, save(t, "empty.csv", nil), "empty")
	expectRefusal(t, save(t, "text.npy", []byte("1,2\n3,4\n")), ".npy file")
}

func TestCutFilesAreRefused(t *testing.T) {
	for _, name := range []string{"matrix-little-f4.npy", "matrix-deflated.npz", "matrix-deflated.mat", "matrix-strided.pt", "matrix-legacy.pth", "matrix-bfloat16.safetensors", "matrix-savetxt.csv.gz"} {
		data := must(os.ReadFile(written(name)))
		for _, size := range []int{len(data) - 3, len(data) * 3 / 4, 20} {
			expectRefusal(t, save(t, name, data[:size]))
		}
	}
}

func TestDamageIsFoundByChecksums(t *testing.T) {
	data := must(os.ReadFile(written("matrix-stored.npz")))
	data[bytes.Index(data, []byte("\x93NUMPY"))+140] ^= 1
	expectRefusal(t, save(t, "m.npz", data), "damaged")
	data = must(os.ReadFile(written("matrix-deflated.npz")))
	data[bytes.Index(data, []byte("PK\x01\x02"))+16] ^= 1
	expectRefusal(t, save(t, "m.npz", data), "checksum")
	data = must(os.ReadFile(written("matrix-deflated.mat")))
	data[len(data)-1] ^= 1
	expectRefusal(t, save(t, "m.mat", data), "damaged")
}

func TestAChecksumCoversSeveralParts(t *testing.T) {
	want := []byte(strings.Repeat(rand.Text(), 5*partSize/52))
	var stream bytes.Buffer
	w := zlib.NewWriter(&stream)
	must(w.Write(want))
	must(0, w.Close())
	if got, err := unzlib(stream.Bytes(), len(want)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d bytes of %d, and the error %v", len(got), len(want), err)
	}
	for _, claimed := range []int{len(want) - 100, len(want) + 1} {
		if _, err := unzlib(stream.Bytes(), claimed); err == nil {
			t.Errorf("%d bytes passed for %d", len(want), claimed)
		}
	}
}

func npyHeader(shape ...int) []byte {
	var b bytes.Buffer
	_ = WriteNPY(&b, Output{Type: Float64, Shape: shape, Write: func(io.Writer) error { return nil }}) // it has no values
	return b.Bytes()
}

func TestClaimedSizesAreNotAllocated(t *testing.T) {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	must(must(z.CreateRaw(&zip.FileHeader{Name: "m.npy", Method: zip.Deflate, CompressedSize64: 2, UncompressedSize64: 1 << 30})).Write([]byte{3, 0}))
	must(0, z.Close())
	const tensor = `{"m":{"dtype":"F64","shape":[16384,16384],"data_offsets":[0,2147483648]}}`
	for name, data := range map[string][]byte{
		"shape.npy":          npyHeader(1<<14, 1<<14),
		"overflow.npy":       npyHeader(1<<32, 1<<32),
		"header.npy":         []byte("\x93NUMPY\x02\x00\xff\xff\xff\x7f{}\n"),
		"entry.npz":          archive.Bytes(),
		"shape.mat":          matFile(binary.LittleEndian, 0x100, 1<<15, 1<<15, 1),
		"tensor.safetensors": append(binary.LittleEndian.AppendUint64(nil, uint64(len(tensor))), tensor...),
		"bytes.pt":           []byte("\x80\x04\x8e\x00\x00\x00\x00\x10\x00\x00\x00."),
		"frame.pt":           []byte("\x80\x04\x95\x00\x00\x00\x40\x00\x00\x00\x00."),
		"rows.csv":           []byte(strings.Repeat(strings.Repeat("1,", 999)+"1\n", 3) + strings.Repeat("\n", 100_000) + "x\n"),
	} {
		var before, after runtime.MemStats
		path := save(t, name, data)
		runtime.ReadMemStats(&before)
		expectRefusal(t, path)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 16<<20 {
			t.Errorf("%s made us allocate %d bytes", name, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestBombsStopAtTheMemoryLimit(t *testing.T) {
	body := append(npyHeader(1<<11, 1<<12), make([]byte, 64<<20)...)
	var gzipped, archive bytes.Buffer
	g, z := gzip.NewWriter(&gzipped), zip.NewWriter(&archive)
	must(g.Write(body))
	must(must(z.Create("m.npy")).Write(body))
	must(0, g.Close())
	must(0, z.Close())
	paths := []string{save(t, "m.npy.gz", gzipped.Bytes()), save(t, "m.npz", archive.Bytes())}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(48 << 20))
	for _, path := range paths {
		expectRefusal(t, path, "the limit is 48 MiB")
	}
}

func TestAStreamStopsAtItsLimit(t *testing.T) {
	if data, err := readStream(rand.Reader, 0, 5000); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("%d bytes were read, and the error is %v", len(data), err)
	}
}

func TestPlainArraysAreReadInPlace(t *testing.T) {
	values := make([]float32, 300*300)
	for _, name := range []string{"m.npy", "m.safetensors"} {
		path := filepath.Join(t.TempDir(), name)
		must(0, Save(path, Slice("m", values, 300, 300)))
		a, f, err := OpenArray(path)
		if err != nil {
			t.Fatal(err)
		}
		offset := uintptr(unsafe.Pointer(&must(Values[float32](a))[0])) - uintptr(unsafe.Pointer(&f.contents.mapped[0]))
		if offset > 1024 {
			t.Errorf("%s was copied", name)
		}
		must(0, f.Close())
	}
}

func TestUnalignedEntriesAreReadInPlace(t *testing.T) {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	for _, name := range []string{"a.npy", "ab.npy"} { // one of them lies at an odd offset
		must(must(z.CreateHeader(&zip.FileHeader{Name: name})).Write(append(npyHeader(300, 300), make([]byte, 8*300*300)...)))
	}
	must(0, z.Close())
	f := must(Open(save(t, "m.npz", archive.Bytes()), Options{}))
	for _, a := range f.Arrays {
		if offset := uintptr(unsafe.Pointer(&must(Values[float64](a))[0])) - uintptr(unsafe.Pointer(&f.contents.mapped[0])); offset > uintptr(archive.Len()) {
			t.Errorf("%s was copied", a.Name)
		}
	}
	must(0, f.Close())
}

func TestWrittenArraysReadBack(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"out.npz", "out.safetensors"} {
		path := filepath.Join(dir, name)
		must(0, Save(path, Slice("bytes", []uint8{1, 2, 3}), Slice("m", matrix, 3, 4), Slice("none", []int32{}, 0, 2)))
		expectValues(t, open(t, path+":bytes"), []float64{1, 2, 3}, 3)
		expectValues(t, open(t, path+":m"), matrix, 3, 4)
		expectValues(t, open(t, path+":none"), nil, 0, 2)
	}
	path, names := filepath.Join(dir, "names.npy"), []string{"", "Großhirn", "a"}
	must(0, Save(path, Names("names", names)))
	if got := must(open(t, path).Strings()); !slices.Equal(got, names) {
		t.Errorf("the names are %q", got)
	}
}

func TestNPYIsWrittenAsNumPyWritesIt(t *testing.T) {
	var ours bytes.Buffer
	must(0, WriteNPY(&ours, Slice("", must(Values[float32](FromSlice("", matrix, 12))), 3, 4)))
	if theirs := must(os.ReadFile(written("matrix-little-f4.npy"))); !bytes.Equal(ours.Bytes(), theirs) {
		t.Errorf("ours is\n%q\nand NumPy's\n%q", ours.Bytes(), theirs)
	}
}

func TestAShortOutputLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	if err := Save(filepath.Join(dir, "out.npz"), Slice("m", matrix, 4, 4)); err == nil || len(must(os.ReadDir(dir))) > 0 {
		t.Errorf("the error is %v, and the folder holds %v", err, must(os.ReadDir(dir)))
	}
}

func TestNaturalOrder(t *testing.T) {
	want := []string{"a", "a01", "a1", "a2", "a2b", "a10", "b"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, CompareNatural); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
