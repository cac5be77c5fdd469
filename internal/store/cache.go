package store

import (
	"context"

	"github.com/connectome/connectome/internal/lru"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Cache keeps ranges in memory from the second time that they are read. So a data set that every task reads is fetched
// and verified twice, and the gigabytes that stream by once displace nothing.
type Cache struct {
	ranges  *lru.Cache[span, []byte]
	seen    *lru.Cache[span, struct{}]
	largest int64
}

type span struct {
	digest               string
	size, offset, length int64
}

// NewCache returns a cache of that many bytes, which is safe for concurrent use.
func NewCache(bytes int64) *Cache {
	return &Cache{lru.New[span, []byte](bytes), lru.New[span, struct{}](1 << 20), bytes / 2}
}

// Over returns s with its reads going through c. s must name blobs by their contents.
func (c *Cache) Over(s Store) Store { return cachedStore{s, c} }

type cachedStore struct {
	Store
	cache *Cache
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
