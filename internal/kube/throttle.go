package kube

import (
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
)

const throttleInterval = 200 * time.Millisecond

// Throttle keeps a large batch of requests from reading one object anew for each.
// The first fifty reads of a key are live. While more keep coming, a result serves for a fifth of a second.
type Throttle[V any] struct {
	reads   Limiters
	results *cache.Expiring
}

// NewThrottle returns a throttle that has read nothing.
func NewThrottle[V any]() Throttle[V] {
	return Throttle[V]{NewLimiters(throttleInterval), cache.NewExpiring()}
}

// Get returns what read does, or did just before for the same key. An error is never repeated.
func (t Throttle[V]) Get(key string, read func() (V, error)) (V, error) {
	if !t.reads.Allow(key) {
		if last, recent := t.results.Get(key); recent {
			return last.(V), nil
		}
	}
	began := time.Now()
	result, err := read()
	if err != nil {
		t.results.Delete(key)
	} else {
		t.results.Set(key, result, throttleInterval-time.Since(began))
	}
	return result, err
}
