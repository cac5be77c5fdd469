package dataset

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/job/jobtest"
)

type files map[string][]byte

func (f files) folder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// with returns a copy in which name holds data, or is absent if that is nil.
func (f files) with(name string, data []byte) files {
	changed := maps.Clone(f)
	if changed[name] = data; data == nil {
		delete(changed, name)
	}
	return changed
}

func idx(shape []uint32, data ...byte) []byte {
	return append(jobtest.Must(binary.Append([]byte{0, 0, 8, byte(len(shape))}, binary.BigEndian, shape)), data...)
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	jobtest.Must(w.Write(data))
	jobtest.Must(0, w.Close())
	return out.Bytes()
}

func picture(pixels ...color.Color) []byte {
	m := image.NewNRGBA(image.Rect(0, 0, len(pixels), 1))
	for x, c := range pixels {
		m.Set(x, 0, c)
	}
	var out bytes.Buffer
	jobtest.Must(0, png.Encode(&out, m))
	return out.Bytes()
}

var (
	idxFiles = files{
		"train-images-idx3-ubyte.gz": zipped(idx([]uint32{2, 1, 2}, 1, 2, 3, 4)),
		"train-labels-idx1-ubyte.gz": zipped(idx([]uint32{2}, 7, 3)),
		"t10k-images-idx3-ubyte.gz":  zipped(idx([]uint32{1, 1, 2}, 5, 6)),
		"t10k-labels-idx1-ubyte.gz":  zipped(idx([]uint32{1}, 7)),
	}
	idxSet = &Set{
		Train:   Samples{[]uint8{1, 2, 3, 4}, nil, []int32{1, 0}, []int{1, 1, 2}},
		Test:    Samples{[]uint8{5, 6}, nil, []int32{1}, []int{1, 1, 2}},
		Classes: []string{"3", "7"},
	}
	red, grey  = color.NRGBA{200, 10, 20, 255}, color.Gray{9}
	classFiles = files{"train/cat/1.png": picture(red, grey), "train/bee/more/1.PNG": picture(grey, grey), "Test/cat/1.png": picture(grey, red)}
)

func batches() (loose, archive files, want *Set) {
	loose, want = files{}, &Set{Classes: []string{"automobile", "bird"}}
	want.Train, want.Test = Samples{nil, nil, []int32{0, 1, 0, 1, 0}, []int{3, 32, 32}}, Samples{nil, nil, []int32{1}, []int{3, 32, 32}}
	var tarred bytes.Buffer
	w := tar.NewWriter(&tarred)
	for i, name := range batchNames {
		pixels := bytes.Repeat([]byte{byte(i), 100, 200}, 1024)
		record := append([]byte{byte(1 + i%2)}, pixels...)
		loose[batchesFolder+"/"+name] = record
		jobtest.Must(0, w.WriteHeader(&tar.Header{Name: batchesFolder + "/" + name, Size: recordSize}))
		jobtest.Must(w.Write(record))
		want.Train.Pixels = append(want.Train.Pixels, pixels...)
	}
	jobtest.Must(0, w.Close())
	want.Train.Pixels, want.Test.Pixels = want.Train.Pixels[:5*3072], want.Train.Pixels[5*3072:]
	return loose, files{batchesArchive: zipped(tarred.Bytes())}, want
}

func TestLayouts(t *testing.T) {
	loose, archive, cifar := batches()
	for name, c := range map[string]struct {
		name  string
		files files
		want  *Set
	}{
		"gzipped IDX":         {"", idxFiles, idxSet},
		"unpacked, dotted":    {"", idxFiles.with("t10k-labels-idx1-ubyte.gz", nil).with("t10k-labels.idx1-ubyte", idx([]uint32{1}, 7)), idxSet},
		"packed and unpacked": {"", idxFiles.with("t10k-labels-idx1-ubyte", idx([]uint32{1}, 7)), idxSet},
		"batches":             {"CIFAR10", loose, cifar},
		"archive":             {"cifar-10", archive, cifar},
		"class folders": {"", classFiles.with("train/cat/._1.png", []byte("x")).with("train/cat/Thumbs.db", []byte("x")), &Set{
			Train:   Samples{[]uint8{9, 9, 9, 9, 9, 9, 200, 9, 10, 9, 20, 9}, nil, []int32{0, 1}, []int{3, 1, 2}},
			Test:    Samples{[]uint8{9, 200, 9, 10, 9, 20}, nil, []int32{1}, []int{3, 1, 2}},
			Classes: []string{"bee", "cat"},
		}},
		"grey, with no test set": {"", files{"a/1.png": picture(grey), "b/1.png": picture(color.White)}, &Set{
			Train: Samples{[]uint8{9, 255}, nil, []int32{0, 1}, []int{1, 1, 1}}, Test: Samples{[]uint8{}, nil, []int32{}, []int{1, 1, 1}}, Classes: []string{"a", "b"},
		}},
	} {
		got, err := Load(t.Context(), Source{Name: c.name, Folder: c.files.folder(t), Mirror: "unused:", Note: t.Logf})
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	const images = "train-images-idx3-ubyte.gz"
	loose, archive, _ := batches()
	for want, f := range map[string]files{
		images + ": the header claims":     idxFiles.with(images, zipped(idx([]uint32{1 << 19, 100, 100}, 1))),
		images + ": a data set holds":      idxFiles.with(images, zipped(idx([]uint32{1 << 31, 1 << 31, 1 << 31}))),
		images + ": damaged":               idxFiles.with(images, idxFiles[images][:len(idxFiles[images])-3]),
		images + ": not a gzip":            idxFiles.with(images, []byte("<html>Not found</html>")),
		images + ": not an IDX":            idxFiles.with(images, idxFiles["train-labels-idx1-ubyte.gz"]),
		images + " has 1 images":           idxFiles.with(images, idxFiles["t10k-images-idx3-ubyte.gz"]),
		"both hold train-images":           idxFiles.with("emnist-"+images, idxFiles[images]),
		"train-images is not found":        idxFiles.with(images, nil),
		"data_batch_3.bin is missing":      loose.with(batchesFolder+"/data_batch_3.bin", []byte("short")),
		batchesArchive + ": damaged":       archive.with(batchesArchive, archive[batchesArchive][:100]),
		"2.png: it is 1 x 1":               classFiles.with("train/cat/2.png", picture(red)),
		"2.png: image: unknown format":     classFiles.with("train/cat/2.png", []byte("text")),
		`"dog" has no training images`:     classFiles.with("Test/dog/1.png", picture(red, red)),
		"images for each class: not found": {"notes.txt": []byte("x")},
	} {
		if _, err := Load(t.Context(), Source{Folder: f.folder(t)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLabelsInText(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"x.csv": "0.5,2\n3,4\n5,6\n", "bare.csv": "dog\ncat\ndog\n", "table.csv": "id;Animal;age\r\n1;dog;3\r\n2;cat;4\r\n3;dog;5\r\n",
		"both.csv": "label,a,b\n10,0.5,2\n9,3,4\n10,5,6\n",
	} {
		jobtest.Must(0, os.WriteFile(name, []byte(text), 0o600))
	}
	train := Samples{nil, []float32{0.5, 2, 3, 4, 5, 6}, []int32{1, 0, 1}, []int{2}}
	for source, classes := range map[Arrays][]string{
		{Inputs: "x.csv", Labels: "bare.csv"}:          {"cat", "dog"},
		{Inputs: "x.csv", Labels: "table.csv:animal"}:  {"cat", "dog"},
		{Inputs: "both.csv", Labels: "both.csv:label"}: {"9", "10"},
	} {
		got, err := FromArrays(source)
		if diff := cmp.Diff(&Set{Train: train, Classes: classes}, got); err != nil || diff != "" {
			t.Errorf("%v: %v\n%s", source, err, diff)
		}
	}
}

func TestArrays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.npz")
	jobtest.Must(0, arrayio.Save(path,
		arrayio.Slice("photos", []uint8{1, 2, 3, 4, 5, 6, 7, 8}, 2, 1, 2, 2), arrayio.Slice("rows", []float64{1.5, 2, 3, 4}, 2, 2),
		arrayio.Slice("gap", []float64{1, 2, math.NaN(), 4}, 2, 2), arrayio.Slice("numbers", []int64{10, 9}, 2, 1),
		arrayio.Names("names", []string{"b", "a"}), arrayio.Slice("three", []int32{1, 2, 3}),
	))
	key := func(name string) string { return path + ":" + name }
	rows := Samples{nil, []float32{1.5, 2, 3, 4}, []int32{1, 0}, []int{2}}
	for source, want := range map[Arrays]*Set{
		{key("rows"), key("numbers"), key("rows"), key("numbers"), nil}: {rows, rows, []string{"9", "10"}},
		{key("photos"), key("names"), "", "", new(true)}: {
			Train: Samples{[]uint8{1, 3, 2, 4, 5, 7, 6, 8}, nil, []int32{1, 0}, []int{2, 1, 2}}, Classes: []string{"a", "b"},
		},
	} {
		got, err := FromArrays(source)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v: %v\n%s", source, err, diff)
		}
	}
	for want, source := range map[string]Arrays{
		"set dataset.channels_last":   {Inputs: key("photos"), Labels: key("names")},
		"gap: sample 2":               {Inputs: key("gap"), Labels: key("names")},
		"three has 3 labels":          {Inputs: key("rows"), Labels: key("three")},
		"not a vector of labels":      {Inputs: key("rows"), Labels: key("rows")},
		`"b" has no training samples`: {key("rows"), key("numbers"), key("rows"), key("names"), nil},
		"the shape and the type":      {key("rows"), key("names"), key("photos"), key("names"), new(false)},
	} {
		if _, err := FromArrays(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDownload(t *testing.T) {
	served := idxFiles.folder(t)
	server := httptest.NewServer(http.FileServer(http.Dir(served)))
	defer server.Close()
	tiny := publication{url: server.URL}
	for _, file := range published["mnist"].files {
		tiny.files = append(tiny.files, publishedFile{file.name, fmt.Sprintf("%x", md5.Sum(idxFiles[file.name]))})
	}
	published["tiny"] = tiny
	defer delete(published, "tiny")

	downloads := 0
	source := Source{Name: "tiny", Folder: filepath.Join(t.TempDir(), "new"), Note: func(string, ...any) { downloads++ }}
	load := func(wantDownloads int) {
		t.Helper()
		got, err := Load(t.Context(), source)
		if diff := cmp.Diff(idxSet, got); err != nil || diff != "" || downloads != wantDownloads {
			t.Fatalf("%d downloads, want %d: %v\n%s", downloads, wantDownloads, err, diff)
		}
	}
	load(4)
	load(4)
	jobtest.Must(0, os.Remove(filepath.Join(source.Folder, tiny.files[2].name)))
	load(5)

	// MNIST's checksums reject these files, and nothing is left behind.
	source = Source{Name: "MNIST", Folder: t.TempDir(), Mirror: server.URL + "/", Note: t.Logf}
	_, err := Load(t.Context(), source)
	if left := jobtest.Must(os.ReadDir(source.Folder)); err == nil || !strings.Contains(err.Error(), "checksum") || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}

	server.Close()
	_, err = Load(t.Context(), source)
	if want := "into " + source.Folder + ": train-images-idx3-ubyte.gz, train-labels"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func FuzzIDX(f *testing.F) {
	f.Add(idx([]uint32{2, 1, 2}, 1, 2, 3, 4))
	f.Fuzz(func(t *testing.T, file []byte) {
		if data, shape, err := parseIDX(bytes.NewReader(file), 3, 16); err == nil && len(data) != shape[0]*shape[1]*shape[2] {
			t.Errorf("%d bytes for %v", len(data), shape)
		}
	})
}
