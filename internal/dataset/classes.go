package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	_ "image/png"  // likewise
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	_ "golang.org/x/image/bmp"  // likewise
	_ "golang.org/x/image/tiff" // likewise
	_ "golang.org/x/image/webp" // likewise
	"golang.org/x/sync/errgroup"
)

var imageExtensions = []string{".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}

// readClassFolders reads train/CLASS/ and test/CLASS/, or CLASS/ alone.
func (f folder) readClassFolders(ctx context.Context) (*Set, error) {
	trainPath, testPath := f.path, ""
	if f.entries["train"] != "" {
		trainPath, testPath = f.entries["train"], cmp.Or(f.entries["test"], f.entries["val"], f.entries["valid"], f.entries["validation"])
	}
	train, err := imagesByClass(trainPath)
	if err != nil {
		return nil, err
	}
	set := &Set{Classes: slices.Sorted(maps.Keys(train))}
	paths, labels := flatten(train, set.Classes)
	trainCount := len(paths)
	if testPath != "" {
		test, err := imagesByClass(testPath)
		if err != nil {
			return nil, err
		}
		for _, class := range slices.Sorted(maps.Keys(test)) {
			if train[class] == nil {
				return nil, fmt.Errorf("%s: the class %q has no training images", testPath, class)
			}
		}
		testPaths, testLabels := flatten(test, set.Classes)
		paths, labels = append(paths, testPaths...), append(labels, testLabels...)
	}
	all, err := decodeAll(ctx, paths)
	if err != nil {
		return nil, err
	}
	set.Train, set.Test = all, all
	boundary := len(all.Pixels) / len(paths) * trainCount
	set.Train.Pixels, set.Test.Pixels = all.Pixels[:boundary], all.Pixels[boundary:]
	set.Train.Labels, set.Test.Labels = labels[:trainCount], labels[trainCount:]
	return set, nil
}

// imagesByClass lists the images under each folder in root, in lexical order.
func imagesByClass(root string) (map[string][]string, error) {
	entries, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	classes := map[string][]string{}
	for _, e := range entries {
		class := filepath.Join(root, e.Name())
		if info, err := os.Stat(class); isHidden(e.Name()) || err != nil || !info.IsDir() {
			continue
		}
		err := fs.WalkDir(os.DirFS(class), ".", func(path string, file fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fmt.Errorf("%s: %w", class, err)
			case path != "." && isHidden(file.Name()) && file.IsDir():
				return fs.SkipDir
			case !isHidden(file.Name()) && !file.IsDir() && slices.Contains(imageExtensions, strings.ToLower(filepath.Ext(path))):
				classes[e.Name()] = append(classes[e.Name()], filepath.Join(class, path))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(classes) == 0 {
		return nil, fmt.Errorf("%s: IDX files, CIFAR-10 batches, or a folder of images for each class: %w", root, errMissing)
	}
	return classes, nil
}

func flatten(byClass map[string][]string, classes []string) (paths []string, labels []int32) {
	for label, class := range classes {
		paths, labels = append(paths, byClass[class]...), append(labels, slices.Repeat([]int32{int32(label)}, len(byClass[class]))...)
	}
	return paths, labels
}

// decodeAll gives one channel if every image is grey, and otherwise three.
func decodeAll(ctx context.Context, paths []string) (Samples, error) {
	first, err := withImage(paths[0], func(f *os.File) (image.Config, error) {
		config, _, err := image.DecodeConfig(f)
		return config, err
	})
	if err != nil {
		return Samples{}, err
	}
	plane := first.Height * first.Width
	if plane == 0 || plane > MaxValues/3/len(paths) {
		return Samples{}, fmt.Errorf("%s: %d images of %d x %d: %w", paths[0], len(paths), first.Width, first.Height, errTooLarge)
	}
	m := Samples{Pixels: make([]uint8, len(paths)*3*plane), Shape: []int{3, first.Height, first.Width}}
	coloured := make([]bool, len(paths))
	group, ctx := errgroup.WithContext(ctx)
	for start, threads := 0, runtime.GOMAXPROCS(0); start < threads; start++ {
		group.Go(func() (err error) {
			for i := start; i < len(paths) && err == nil; i += threads {
				coloured[i], err = withImage(paths[i], func(f *os.File) (bool, error) {
					return decodeInto(m.Pixels[i*3*plane:][:3*plane], f, first, paths[0])
				})
				err = cmp.Or(err, ctx.Err())
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Samples{}, err
	}
	if !slices.Contains(coloured, true) {
		for i := range paths {
			copy(m.Pixels[i*plane:], m.Pixels[i*3*plane:][:plane])
		}
		m.Pixels, m.Shape[0] = m.Pixels[:len(paths)*plane], 1
	}
	return m, nil
}

func withImage[T any](path string, use func(*os.File) (T, error)) (value T, err error) {
	f, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer f.Close() //nolint:errcheck // read only
	if value, err = use(f); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return value, err
}

// decodeInto writes three planes, and reports whether they differ. It ignores transparency.
func decodeInto(planes []uint8, f *os.File, want image.Config, firstPath string) (coloured bool, err error) {
	config, _, err := image.DecodeConfig(f)
	if err != nil {
		return false, err
	} else if config.Width != want.Width || config.Height != want.Height {
		return false, fmt.Errorf("it is %d x %d, and %s is %d x %d; images must have one size", config.Width, config.Height, firstPath, want.Width, want.Height)
	}
	_, seekErr := f.Seek(0, 0)
	picture, _, err := image.Decode(f)
	if err := errors.Join(seekErr, err); err != nil {
		return false, err
	}
	plane, origin := want.Width*want.Height, picture.Bounds().Min
	for i := range plane {
		r, g, b := rgbAt(picture, origin.X+i%want.Width, origin.Y+i/want.Width)
		planes[i], planes[plane+i], planes[2*plane+i] = r, g, b
		coloured = coloured || r != g || g != b
	}
	return coloured, nil
}

func rgbAt(picture image.Image, x, y int) (r, g, b uint8) {
	if photo, ok := picture.(*image.YCbCr); ok { // At would allocate for every pixel
		c := photo.YCbCrAt(x, y)
		return color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
	}
	c := color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)
	return c.R, c.G, c.B
}
