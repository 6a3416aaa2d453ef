package wire

import "sync"

// A Memo makes each listing once, however many callers ask for it at the same
// time. It remembers failures too. The zero Memo is ready.
type Memo[K comparable, V any] struct {
	mu    sync.Mutex
	loads map[K]func() (V, error)
}

// Get returns the result of the first load that was given for the key.
func (m *Memo[K, V]) Get(key K, load func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.loads == nil {
		m.loads = map[K]func() (V, error){}
	}
	once, ok := m.loads[key]
	if !ok {
		once = sync.OnceValues(load)
		m.loads[key] = once
	}
	m.mu.Unlock()
	return once()
}
