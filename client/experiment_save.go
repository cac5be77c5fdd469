package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/connectome/connectome/internal/atomicfile"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// writtenList names, one a line, the files that the last run wrote in its folder.
const writtenList = ".written"

// mostSaving files are written at once, so that their waits for the disk and the cluster overlap.
const mostSaving = 16

// saveExperiment writes a result's files into dir, unless one would replace one of the inputs.
func saveExperiment(ctx context.Context, blobs store.Reader, result *pb.ExperimentResult, dir string, inputs []os.FileInfo) error {
	var names []string
	for _, file := range result.GetFiles() {
		name, err := filepath.Localize(file.GetPath())
		if err != nil {
			return fmt.Errorf("the result names a file outside %s: %q", dir, file.GetPath())
		}
		if path := filepath.Join(dir, name); isAmong(path, inputs) {
			return fmt.Errorf("%s is an input, and would be overwritten; choose another output folder", path)
		}
		names = append(names, name)
	}
	if slices.Contains(names, "report.html") {
		if err := setAsideLeftovers(dir, names, inputs); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(mostSaving)
	for i, file := range result.GetFiles() {
		group.Go(func() error {
			path := filepath.Join(dir, names[i])
			if err := cmp.Or(context.Cause(ctx), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
				return err
			}
			return atomicfile.Write(path, 0o666, func(w io.Writer) error { return store.Copy(ctx, w, blobs, file.GetBlob()) })
		})
	}
	if err := group.Wait(); err != nil || len(result.GetFailures()) == 0 {
		return err
	}
	return FailedPoints(result.GetFailures())
}

func isAmong(path string, files []os.FileInfo) bool {
	existing, _ := os.Stat(path)
	return slices.ContainsFunc(files, func(file os.FileInfo) bool { return os.SameFile(existing, file) })
}

// setAsideLeftovers moves what the last run wrote and this one will not, so that none of it passes for this one's.
func setAsideLeftovers(dir string, names []string, inputs []os.FileInfo) error {
	list := filepath.Join(dir, writtenList)
	last, err := os.ReadFile(list)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	names = slices.Sorted(slices.Values(names))
	for name := range strings.SplitSeq(string(last), "\n") {
		from, to := filepath.Join(dir, name), filepath.Join(dir, "earlier", name)
		if _, again := slices.BinarySearch(names, name); again || !filepath.IsLocal(name) || isAmong(from, inputs) {
			continue
		} else if _, err := os.Lstat(from); err != nil {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(from, to)); err != nil {
			return err
		}
		for parent := filepath.Dir(name); parent != "."; parent = filepath.Dir(parent) {
			_ = syscall.Rmdir(filepath.Join(dir, parent)) // fails on one with files, and on a link
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return atomicfile.Write(list, 0o666, func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(names, "\n"))
		return err
	})
}
