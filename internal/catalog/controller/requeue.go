package controller

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// requeueSource is a source of events for what happens inside the controller and not in the cluster.
type requeueSource struct {
	queue atomic.Pointer[workqueue.TypedRateLimitingInterface[reconcile.Request]]
}

func (s *requeueSource) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	s.queue.Store(&queue)
	return nil
}

func (s *requeueSource) String() string { return "the controller itself" }

// wake has an object reconciled. Before the start there is no need: every object is about to be.
func (s *requeueSource) wake(key client.ObjectKey) { s.wakeAfter(key, 0) }

func (s *requeueSource) wakeAfter(key client.ObjectKey, delay time.Duration) {
	if queue := s.queue.Load(); queue != nil {
		(*queue).AddAfter(reconcile.Request{NamespacedName: key}, delay)
	}
}
