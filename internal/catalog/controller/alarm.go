package controller

import (
	"context"
	"sync/atomic"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// alarm is a source of events for what happens inside the controller and not in the cluster.
type alarm struct {
	queue atomic.Pointer[workqueue.TypedRateLimitingInterface[reconcile.Request]]
}

func (a *alarm) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	a.queue.Store(&queue)
	return nil
}

func (a *alarm) String() string { return "the controller itself" }

// wake has an object reconciled. Before the start there is no need: every object is about to be.
func (a *alarm) wake(key client.ObjectKey) {
	if queue := a.queue.Load(); queue != nil {
		(*queue).Add(reconcile.Request{NamespacedName: key})
	}
}
