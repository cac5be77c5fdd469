package dataset

import (
	"cmp"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/connectome/connectome/internal/atomicfile"
)

// A publication is a data set that can be downloaded.
type publication struct {
	title, url string
	files      []publishedFile
	classes    []string
}

// A publishedFile has the MD5 sum that its publisher gives. No attack on MD5 finds a second file for a given sum.
type publishedFile struct{ name, md5 string }

// maxDownload is well above the largest file.
const maxDownload = 1 << 30

var published = map[string]publication{
	"mnist": {
		title: "MNIST",
		url:   "https://ossci-datasets.s3.amazonaws.com/mnist", // torchvision's mirror of the authors' files
		files: []publishedFile{
			{"train-images-idx3-ubyte.gz", "f68b3c2dcbeaaa9fbdd348bbdeb94873"},
			{"train-labels-idx1-ubyte.gz", "d53e105ee54ea40749a09fcbcd1e9432"},
			{"t10k-images-idx3-ubyte.gz", "9fb629c4189551a2d022fa330f9573f3"},
			{"t10k-labels-idx1-ubyte.gz", "ec29112dd5afa0611ce80d1b7f02629c"},
		},
	},
	"fashion-mnist": {
		title: "Fashion-MNIST",
		url:   "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion",
		files: []publishedFile{
			{"train-images-idx3-ubyte.gz", "8d4fb7e6c68d591d4c3dfef9ec88bf0d"},
			{"train-labels-idx1-ubyte.gz", "25c81989df183df01b3e8a0aad5dffbe"},
			{"t10k-images-idx3-ubyte.gz", "bef4ecab320f06d8554ea6380940ec79"},
			{"t10k-labels-idx1-ubyte.gz", "bb300cfdad3c16e7a12a480ee83cd310"},
		},
		classes: []string{"T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"},
	},
	"cifar-10": {
		title:   "CIFAR-10",
		url:     "https://www.cs.toronto.edu/~kriz",
		files:   []publishedFile{{batchesArchive, "c32a1d4ab5d03f1284b67883e8d87530"}},
		classes: []string{"airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"},
	},
}

// Canonical returns the usual spelling of a published data set's name, such as cifar-10 for CIFAR10, and "" for any other.
func Canonical(name string) string {
	bare := strings.NewReplacer("-", "", "_", "", " ", "")
	for known := range published {
		if strings.EqualFold(bare.Replace(name), bare.Replace(known)) {
			return known
		}
	}
	return ""
}

// Title returns a published data set's name as its authors write it, and any other name as it is.
func Title(name string) string { return cmp.Or(published[Canonical(name)].title, name) }

// download fetches the files that the folder lacks. None appears until its checksum is right.
func (p publication) download(ctx context.Context, source Source) error {
	url := strings.TrimSuffix(cmp.Or(source.Mirror, p.url), "/")
	var missing []publishedFile
	var names []string
	for _, file := range p.files {
		_, zippedErr := os.Stat(filepath.Join(source.Folder, file.name))
		if _, plainErr := os.Stat(filepath.Join(source.Folder, strings.TrimSuffix(file.name, ".gz"))); zippedErr != nil && plainErr != nil {
			missing, names = append(missing, file), append(names, file.name)
		}
	}
	for i, file := range missing {
		source.Note("downloading %s/%s into %s", url, file.name, source.Folder)
		if err := file.fetch(ctx, url, source.Folder); err != nil {
			return fmt.Errorf("downloading %s: %w\nPut these files from %s/ into %s: %s", source.Name, err, url, source.Folder, strings.Join(names[i:], ", "))
		}
	}
	return nil
}

// stallLimit ends a download that has stopped, but not one that is merely slow.
const stallLimit = 30 * time.Second

func (f publishedFile) fetch(ctx context.Context, url, folder string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("no data for %v", stallLimit)) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/"+f.name, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept-Encoding", "identity") // or net/http may unzip the file, and the sum would differ
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // read only
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", f.name, response.Status)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(folder, f.name), 0o666, func(w io.Writer) error {
		sum := md5.New()
		if _, err := io.Copy(io.MultiWriter(w, sum, watchdog{stalled}), io.LimitReader(response.Body, maxDownload)); err != nil {
			return err
		}
		if fmt.Sprintf("%x", sum.Sum(nil)) != f.md5 {
			return errors.New("the checksum is not the publisher's")
		}
		return nil
	})
}

// A watchdog restarts its timer at each write.
type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(stallLimit)
	return len(p), nil
}
