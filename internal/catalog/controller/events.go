package controller

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
	"github.com/tsbup/tsbup/internal/kube"
)

// maxNote is the API's limit on an event's text.
const maxNote = 1024

// recorder records every warning, and each namespace's successes up to a rate.
// They only repeat the status, and in a large batch each is a write that others wait for.
type recorder struct {
	events    events.EventRecorder
	successes kube.Limiters
}

func newRecorder(events events.EventRecorder) recorder {
	return recorder{events, kube.NewLimiters(time.Second)}
}

// recordEvent records an event, once for each reason however often a request is retried.
func (r recorder) recordEvent(obj client.Object, state *retryState, event operation.Event) {
	if event.Reason == "" || state.recorded.Has(event.Reason) {
		return
	}
	state.recorded.Insert(event.Reason)
	if event.Dispensable() && !r.successes.Allow(obj.GetNamespace()) {
		return
	}
	kind := corev1.EventTypeNormal
	if event.Warning {
		kind = corev1.EventTypeWarning
	}
	r.events.Eventf(obj, nil, kind, event.Reason, "Reconcile", "%s", printable(event.Message, maxNote))
}
