package controller

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func TestReleasedReconciliationKeepsTheQueuesPromises(t *testing.T) {
	for name, tt := range map[string]struct {
		event    bool
		end      func() (reconcile.Result, error)
		requeued bool
	}{
		"done":            {false, func() (reconcile.Result, error) { return reconcile.Result{}, nil }, false},
		"event meanwhile": {true, func() (reconcile.Result, error) { return reconcile.Result{}, nil }, true},
		"requeue":         {false, func() (reconcile.Result, error) { return reconcile.Result{RequeueAfter: time.Minute}, nil }, true},
		"error":           {false, func() (reconcile.Result, error) { return reconcile.Result{}, errors.New("no API") }, true},
		"panic":           {false, func() (reconcile.Result, error) { panic("a bug") }, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				queue := workqueue.NewTypedRateLimitingQueue(errorBackoff())
				defer queue.ShutDown()
				runs, answer := 0, make(chan struct{})
				a := &asyncReconciler{requeues: &requeueSource{}, backoff: errorBackoff(), running: map[reconcile.Request]bool{}}
				a.next = reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
					runs++
					releaseWorker(ctx)
					<-answer
					return tt.end()
				})
				_ = a.requeues.Start(t.Context(), queue)

				_, _ = a.Reconcile(t.Context(), reconcile.Request{})
				if tt.event {
					_, _ = a.Reconcile(t.Context(), reconcile.Request{})
				}
				close(answer)
				<-time.After(time.Hour) // The clock is synctest's.
				if requeued := queue.Len() > 0; runs != 1 || requeued != tt.requeued {
					t.Errorf("got %d runs and requeued %t, want 1 and %t", runs, requeued, tt.requeued)
				}
			})
		})
	}
}
