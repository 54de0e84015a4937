package wiki

import (
	"slices"
	"sync"
	"time"
)

const (
	cacheSize = 128
	cacheLife = 10 * time.Minute
)

// A cache spares the rate limit what a run asks again. It keeps the newest values for a while.
type cache[V any] struct {
	mu      sync.Mutex
	entries []cached[V] // oldest first
}

type cached[V any] struct {
	key   string
	value V
	at    time.Time
}

// load returns the value of key, from fetch if it has none. It keeps no error.
func (c *cache[V]) load(key string, fetch func() (V, error)) (V, error) {
	if value, ok := c.get(key); ok {
		return value, nil
	}
	value, err := fetch()
	if err == nil {
		c.put(key, value)
	}
	return value, err
}

func (c *cache[V]) get(key string) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range slices.Backward(c.entries) {
		if e.key == key && time.Since(e.at) < cacheLife {
			return e.value, true
		}
	}
	return value, false
}

func (c *cache[V]) put(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.entries) == cacheSize {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	c.entries = append(c.entries, cached[V]{key, value, time.Now()})
}
