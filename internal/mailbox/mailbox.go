// Package mailbox is a queue whose senders never wait, and whose receiver takes whatever has gathered.
// So batches form by themselves under load, and a lone item is not delayed.
package mailbox

import (
	"context"
	"sync"
)

// Mailbox is safe for concurrent use.
type Mailbox[T any] struct {
	mu     sync.Mutex
	items  []T
	filled chan struct{}
}

// New returns an empty mailbox.
func New[T any]() *Mailbox[T] { return &Mailbox[T]{filled: make(chan struct{}, 1)} }

// Put adds an item.
func (m *Mailbox[T]) Put(item T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.items = append(m.items, item)
	select {
	case m.filled <- struct{}{}:
	default:
	}
}

// Take waits for items and returns them all, in order. It returns none once ctx ends.
func (m *Mailbox[T]) Take(ctx context.Context) (items []T) {
	for len(items) == 0 {
		select {
		case <-ctx.Done():
			return nil
		case <-m.filled:
		}
		m.mu.Lock()
		items, m.items = m.items, nil
		m.mu.Unlock()
	}
	return items
}
