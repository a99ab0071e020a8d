package kube

import (
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/lru"
)

const (
	// batchSize is the number of requests at once beyond which they count as a large batch.
	batchSize = 50
	// limitedKeys is how many keys are remembered.
	limitedKeys = 256
)

// Limiters has a rate limit for each key, such as a namespace, that only a large batch of requests meets.
type Limiters struct {
	interval time.Duration
	byKey    *lru.Cache
}

// NewLimiters returns limiters that allow fifty requests at once, and then one in each interval.
func NewLimiters(interval time.Duration) Limiters { return Limiters{interval, lru.New(limitedKeys)} }

// Allow counts a request, and reports whether it is within the limit.
func (l Limiters) Allow(key string) bool {
	limiter, known := l.byKey.Get(key)
	if !known {
		limiter = rate.NewLimiter(rate.Every(l.interval), batchSize)
		l.byKey.Add(key, limiter)
	}
	return limiter.(*rate.Limiter).Allow()
}
