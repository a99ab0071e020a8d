package kube

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/lru"
)

const (
	throttleBurst    = 50
	throttleInterval = 200 * time.Millisecond
	throttledKeys    = 64
)

// Throttle keeps a large batch of requests from reading one object anew for each.
// The first fifty reads of a key are live. While more keep coming, a result serves for a fifth of a second.
type Throttle[V any] struct{ byKey *lru.Cache }

// NewThrottle returns a throttle that has read nothing.
func NewThrottle[V any]() Throttle[V] { return Throttle[V]{lru.New(throttledKeys)} }

type throttled[V any] struct {
	limiter *rate.Limiter

	mu     sync.Mutex
	result V
	readAt time.Time
}

// Get returns what read does, or did just before for the same key. An error is never repeated.
func (t Throttle[V]) Get(key string, read func() (V, error)) (V, error) {
	stored, known := t.byKey.Get(key)
	if !known {
		stored = &throttled[V]{limiter: rate.NewLimiter(rate.Every(throttleInterval), throttleBurst)}
		t.byKey.Add(key, stored)
	}
	return stored.(*throttled[V]).get(read)
}

func (t *throttled[V]) get(read func() (V, error)) (V, error) {
	t.mu.Lock()
	last, lastAt := t.result, t.readAt
	t.mu.Unlock()
	now := time.Now()
	if !t.limiter.Allow() && now.Sub(lastAt) < throttleInterval {
		return last, nil
	}

	result, err := read()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.result, t.readAt = result, now
	if err != nil {
		t.readAt = time.Time{}
	}
	return result, err
}
