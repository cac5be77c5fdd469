package worker

import (
	"context"

	"github.com/connectome/connectome/internal/lru"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A cache keeps ranges in memory from the second time that they are read. So a data set that every task reads is fetched
// and verified twice, and the gigabytes that stream by once displace nothing.
type cache struct {
	ranges  *lru.Cache[span, []byte]
	seen    *lru.Cache[span, struct{}]
	largest int64
}

type span struct {
	digest               string
	size, offset, length int64
}

func newCache(bytes int64) *cache {
	return &cache{lru.New[span, []byte](bytes), lru.New[span, struct{}](1 << 20), bytes / 2}
}

type cachedStore struct {
	store.Store
	cache *cache
}

func (s cachedStore) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	key := span{blob.GetDigest(), blob.GetSize(), offset, length}
	if data, ok := s.cache.ranges.Get(key); ok {
		return data, nil
	}
	if _, again := s.cache.seen.Get(key); !again || length > s.cache.largest {
		s.cache.seen.Add(key, struct{}{}, 0)
		return s.Store.Read(ctx, blob, offset, length, buffer)
	}
	data, err := s.Store.Read(ctx, blob, offset, length, nil)
	if err == nil {
		s.cache.ranges.Add(key, data, length)
	}
	return data, err
}
