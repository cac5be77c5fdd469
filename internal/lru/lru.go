// Package lru keeps the most recently used values, up to a number of bytes.
package lru

import (
	"container/list"
	"sync"
)

// overhead is roughly what an entry costs beside its value, so that empty values are bounded too.
const overhead = 256

// Cache is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu      sync.Mutex
	room    int64
	entries map[K]*list.Element
	order   list.List // most recent first
}

type entry[K, V any] struct {
	key   K
	value V
	size  int64
}

// New returns a cache of that many bytes.
func New[K comparable, V any](bytes int64) *Cache[K, V] {
	return &Cache[K, V]{room: bytes, entries: map[K]*list.Element{}}
}

// Get returns the value of key, and counts that as a use.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries[key]
	if !ok {
		return value, false
	}
	c.order.MoveToFront(e)
	return e.Value.(entry[K, V]).value, true
}

// Add sets the value of key, and drops the least recently used entries that no longer fit.
func (c *Cache[K, V]) Add(key K, value V, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, ok := c.entries[key]; ok {
		c.remove(e)
	}
	c.entries[key] = c.order.PushFront(entry[K, V]{key, value, size + overhead})
	for c.room -= size + overhead; c.room < 0; {
		c.remove(c.order.Back())
	}
}

func (c *Cache[K, V]) remove(e *list.Element) {
	removed := c.order.Remove(e).(entry[K, V])
	delete(c.entries, removed.key)
	c.room += removed.size
}
