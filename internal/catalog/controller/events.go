package controller

import (
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
)

const (
	// maxNote is the API's limit on an event's text.
	maxNote = 1024

	// A namespace gets so many events of success at once, and then so many a second.
	// They only repeat the status, and in a large batch each is a write that others wait for.
	successBurst, successRate = 50, 1
	// limitedNamespaces is for how many namespaces that is remembered.
	limitedNamespaces = 256
)

// recorder records every warning, and successes up to a rate.
type recorder struct {
	events events.EventRecorder
	// successes has a [rate.Limiter] for each namespace.
	successes *lru.Cache
}

func newRecorder(events events.EventRecorder) recorder {
	return recorder{events, lru.New(limitedNamespaces)}
}

// recordEvent records an event, once for each reason however often a request is retried.
func (r recorder) recordEvent(obj client.Object, state *retryState, event operation.Event) {
	if event.Reason == "" || state.recorded.Has(event.Reason) {
		return
	}
	state.recorded.Insert(event.Reason)
	if event.Dispensable() && !r.limiter(obj.GetNamespace()).Allow() {
		return
	}
	kind := corev1.EventTypeNormal
	if event.Warning {
		kind = corev1.EventTypeWarning
	}
	r.events.Eventf(obj, nil, kind, event.Reason, "Reconcile", "%s", printable(event.Message, maxNote))
}

func (r recorder) limiter(namespace string) *rate.Limiter {
	limiter, known := r.successes.Get(namespace)
	if !known {
		limiter = rate.NewLimiter(successRate, successBurst)
		r.successes.Add(namespace, limiter)
	}
	return limiter.(*rate.Limiter)
}
