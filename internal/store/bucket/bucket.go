// Package bucket keeps blobs in S3, or in a server that speaks its protocol.
package bucket

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob" // opens s3:// URLs
	"gocloud.dev/gcerrors"

	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Store is a [store.Managed].
type Store struct {
	name     string
	bucket   *blob.Bucket
	scratch  string
	verifier store.Verifier
}

// Open opens s3://BUCKET[/PREFIX][?OPTIONS], with gocloud.dev's options and the AWS SDK's credentials.
// A blob in the making waits in the folder scratch, since its name is known only at its end.
func Open(ctx context.Context, location, scratch string) (*Store, error) {
	u, err := url.Parse(location)
	if err != nil {
		return nil, err
	}
	name, prefix := "s3://"+u.Host+u.Path, strings.Trim(u.Path, "/")
	options := u.Query()
	options.Set("response_checksum_validation", "when_required") // blocks are verified here, and the SDK would log each range
	u.Path, u.RawQuery = "", options.Encode()
	bucket, err := blob.OpenBucket(ctx, u.String())
	if err != nil {
		return nil, err
	}
	if prefix != "" {
		bucket = blob.PrefixedBucket(bucket, prefix+"/")
	}
	if accessible, err := bucket.IsAccessible(ctx); !accessible {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, cmp.Or(err, errors.New("no such bucket"))), bucket.Close())
	}
	return &Store{name, bucket, scratch, store.NewVerifier()}, nil
}

// explain marks the errors that the SDK gave up retrying as passing ones.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	if _, passing := errors.AsType[*retry.MaxAttemptsError](err); passing {
		return fmt.Errorf("%s: %w: %w", s.name, store.ErrUnreachable, err)
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

// Put implements [store.Putter].
func (s *Store) Put(ctx context.Context, data []byte) (*pb.Blob, error) {
	var h store.Hasher
	_, _ = h.Write(data)
	return s.upload(ctx, &h, bytes.NewReader(data))
}

func (s *Store) upload(ctx context.Context, h *store.Hasher, data io.Reader) (*pb.Blob, error) {
	b, index := h.Finish()
	const leastPart, mostParts = 8 << 20, 10_000 // S3 takes no more parts
	options := &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BufferSize:  int(max(leastPart, store.StoredSize(b)/mostParts+1)),
	}
	return b, s.explain(s.bucket.Upload(ctx, b.GetDigest(), io.MultiReader(data, bytes.NewReader(index)), options))
}

// Has implements [store.Durable].
func (s *Store) Has(ctx context.Context, b *pb.Blob) (bool, error) {
	if err := store.CheckName(b); err != nil {
		return false, err
	}
	attributes, err := s.bucket.Attributes(ctx, b.GetDigest())
	if gcerrors.Code(err) == gcerrors.NotFound {
		return false, nil
	}
	return err == nil && attributes.Size == store.StoredSize(b), s.explain(err)
}

// Read implements [store.Reader].
func (s *Store) Read(ctx context.Context, b *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	if err := store.CheckRange(b, offset, length); err != nil {
		return nil, err
	}
	if present, err := s.Has(ctx, b); err != nil {
		return nil, err
	} else if !present {
		return nil, store.Lost(b)
	}
	data, err := s.verifier.Read(func(offset, length int64) (io.ReadCloser, error) {
		r, err := s.bucket.NewRangeReader(ctx, b.GetDigest(), offset, length, nil)
		if gcerrors.Code(err) == gcerrors.NotFound {
			return nil, store.Lost(b)
		}
		return body{r}, s.explain(err)
	}, b, offset, length, buffer)
	if errors.Is(err, store.ErrLost) {
		_ = s.bucket.Delete(ctx, b.GetDigest())
	}
	return data, err
}

// A body blames the link for a response that breaks off: the object's size has been checked.
type body struct{ io.ReadCloser }

func (b body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		err = fmt.Errorf("%w: %w", store.ErrUnreachable, err)
	}
	return n, err
}

// Create implements [store.Store].
func (s *Store) Create(ctx context.Context) (store.Writer, error) {
	f, err := os.CreateTemp(s.scratch, "connectome-upload-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(f.Name()) // so that not even a kill leaves it behind; Windows refuses, and Abort tries again
	return &writer{ctx: ctx, store: s, file: f}, nil
}

type writer struct {
	ctx    context.Context
	store  *Store
	file   *os.File
	hasher store.Hasher
}

func (w *writer) Write(p []byte) (int, error) { return io.MultiWriter(w.file, &w.hasher).Write(p) }

func (w *writer) Commit() (*pb.Blob, error) {
	return w.store.upload(w.ctx, &w.hasher, io.NewSectionReader(w.file, 0, math.MaxInt64))
}

func (w *writer) Abort() {
	_ = w.file.Close()
	_ = os.Remove(w.file.Name())
}

// Release keeps the blobs, for reuse.
func (s *Store) Release(...*pb.Blob) {}

// Free implements [store.Managed]: a bucket has no bound.
func (s *Store) Free() int64 { return math.MaxInt64 }

// List implements [store.Managed].
func (s *Store) List(ctx context.Context) iter.Seq2[store.Entry, error] {
	return s.list(ctx, "", store.IsDigest)
}

// list yields the objects in a folder whose names pass the test.
func (s *Store) list(ctx context.Context, folder string, passes func(name string) bool) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for objects := s.bucket.List(&blob.ListOptions{Prefix: folder, Delimiter: "/"}); ; {
			o, err := objects.Next(ctx)
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(store.Entry{}, s.explain(err))
				return
			}
			if name := strings.TrimPrefix(o.Key, folder); passes(name) && !yield(store.Entry{Name: name, Size: o.Size, Written: o.ModTime}, nil) {
				return
			}
		}
	}
}

// Enrol implements [store.Managed].
func (s *Store) Enrol(ctx context.Context, cluster, note string) error {
	return s.explain(s.bucket.WriteAll(ctx, store.ClustersFolder+"/"+cluster, []byte(note), nil))
}

// Clusters implements [store.Managed].
func (s *Store) Clusters(ctx context.Context) (ids []string, err error) {
	for entry, err := range s.list(ctx, store.ClustersFolder+"/", func(name string) bool { return name != "" }) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, entry.Name)
	}
	return ids, nil
}

// Delete implements [store.Managed].
func (s *Store) Delete(ctx context.Context, entry store.Entry) error {
	if err := s.bucket.Delete(ctx, entry.Name); gcerrors.Code(err) != gcerrors.NotFound {
		return s.explain(err)
	}
	return nil
}

// Close implements [store.Managed].
func (s *Store) Close() error { return s.bucket.Close() }
