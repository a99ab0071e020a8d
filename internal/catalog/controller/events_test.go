package controller

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
)

func TestABatchLosesOnlyTheSuccessEventsOfItsOwnNamespace(t *testing.T) {
	const batch = 1000
	sink := events.NewFakeRecorder(batch)
	r := newRecorder(sink)
	record := func(namespace string, count int, event operation.Event) int {
		sink.Events = make(chan string, batch)
		for range count {
			var state retryState
			state.reset()
			r.recordEvent(&v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}, &state, event)
		}
		return len(sink.Events)
	}
	success, failure := operation.Event{Reason: "Done"}, operation.Event{Reason: "Failed", Warning: true}

	if got := record("batch", batch, success); got < 50 || got > 100 {
		t.Errorf("got %d successes, want 50 and one for each second", got)
	}
	if got := record("batch", batch, failure); got != batch {
		t.Errorf("got %d warnings of %d", got, batch)
	}
	if got := record("batch", batch, operation.Event{Reason: v1beta1.ReasonOrphanMitigationSuccessful}); got != batch {
		t.Errorf("got %d mitigations of %d", got, batch)
	}
	if got := record("other", 50, success); got != 50 {
		t.Errorf("another namespace got %d successes of 50", got)
	}
}
