package controller

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

const (
	minDelay = 20 * time.Millisecond
	// For as long as somebody is likely to be watching, no pause reaches a second.
	eagerPeriod = 30 * time.Second
	eagerDelay  = 750 * time.Millisecond

	// cacheLag is how long the cache is given to show a write.
	cacheLag = 100 * time.Millisecond
	// newsAfter is how long a new binding waits for its instance before its status says so.
	newsAfter = time.Second

	maxPollDelay  = 5 * time.Second
	maxRetryDelay = time.Minute
)

// pollDelay is the wait before the next poll. Whenever an operation ends, it
// is seen at most a tenth of its own duration later.
func pollDelay(elapsed time.Duration) time.Duration {
	return clampDelay(elapsed, elapsed/10, maxPollDelay)
}

// retryDelay is the wait before the next try, given the time since the first failure.
func retryDelay(elapsed time.Duration) time.Duration {
	return clampDelay(elapsed, elapsed/4, maxRetryDelay)
}

func clampDelay(elapsed, share, longest time.Duration) time.Duration {
	if elapsed < eagerPeriod {
		longest = eagerDelay
	}
	return min(max(share, minDelay), longest)
}

// nextDelay returns how long to leave a broker alone: as long as it asked, or else
// by the backoff and the time since the moment at since, which is now if unset.
func (state *retryState) nextDelay(backoff func(time.Duration) time.Duration, since *time.Time, asked time.Duration) time.Duration {
	now := time.Now()
	if since.IsZero() {
		*since = now
	}
	if asked > 0 {
		state.notBefore = now.Add(asked)
		return max(asked, minDelay)
	}
	return backoff(now.Sub(*since))
}

// relistDue reports whether to fetch a broker's catalog now, and otherwise how long until then: 0 for never.
func relistDue(broker v1beta1.Broker, defaultInterval time.Duration, now time.Time) (due bool, wait time.Duration) {
	spec, status := broker.BrokerSpec(), broker.BrokerStatus()
	switch {
	case status.ReconciledGeneration != broker.GetGeneration(), status.LastCatalogRetrievalTime == nil,
		!meta.IsStatusConditionTrue(status.Conditions, v1beta1.ConditionReady):
		return true, 0
	case spec.RelistBehavior == v1beta1.RelistBehaviorManual:
		return false, 0
	}
	interval := cmp.Or(spec.RelistDuration, &metav1.Duration{Duration: defaultInterval}).Duration
	wait = status.LastCatalogRetrievalTime.Add(max(interval, time.Second)).Sub(now)
	return wait <= 0, max(wait, 0)
}

// workers returns the options of a controller.
func workers(count int) controller.Options {
	return controller.Options{MaxConcurrentReconciles: count, RateLimiter: errorBackoff()}
}

// errorBackoff is for a reconciler's errors. They come from the API server, so
// they are retried soon enough not to miss that server's return.
func errorBackoff() workqueue.TypedRateLimiter[reconcile.Request] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](minDelay, time.Second)
}
