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
	shortestPause = 20 * time.Millisecond
	// For as long as somebody is likely to be watching, no pause reaches a second.
	eagerPeriod = 30 * time.Second
	eagerPause  = 750 * time.Millisecond

	longestPollPause  = 5 * time.Second
	longestRetryPause = time.Minute
)

// pollPause is the wait before the next poll. Whenever an operation ends, it
// is seen at most a tenth of its own duration later.
func pollPause(elapsed time.Duration) time.Duration {
	return pause(elapsed, elapsed/10, longestPollPause)
}

// retryPause is the wait before the next try, given the time since the first failure.
func retryPause(elapsed time.Duration) time.Duration {
	return pause(elapsed, elapsed/4, longestRetryPause)
}

func pause(elapsed, share, longest time.Duration) time.Duration {
	if elapsed < eagerPeriod {
		longest = eagerPause
	}
	return min(max(share, shortestPause), longest)
}

// pause returns how long to leave a broker alone: as long as it asked, or else
// by the pace and the time since the moment at since, which is now if unset.
func (m *memo) pause(pace func(time.Duration) time.Duration, since *time.Time, asked time.Duration) time.Duration {
	now := time.Now()
	if since.IsZero() {
		*since = now
	}
	if asked > 0 {
		m.quietUntil = now.Add(asked)
		return max(asked, shortestPause)
	}
	return pace(now.Sub(*since))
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

// workers returns the options of a controller. Its errors come from the API
// server, so it retries them soon enough not to miss that server's return.
func workers(count int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: count,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](shortestPause, time.Second),
	}
}
