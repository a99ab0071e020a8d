package controller

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// asyncWorkers is how many reconciliations of a kind run at once, apart from those that have released their worker.
const asyncWorkers = 16

// asyncReconciler lets a reconciliation give up its worker and go on in the
// background. However many brokers are silent, they then tie up no worker.
// It keeps the queue's promises: one key is never reconciled twice at once, and no event is lost.
type asyncReconciler struct {
	next     reconcile.Reconciler
	requeues *requeueSource
	// backoff is not the queue's, which counts each release as a success.
	backoff workqueue.TypedRateLimiter[reconcile.Request]

	mu sync.Mutex
	// running has a key for each reconciliation, with true if the key has come up again meanwhile.
	running map[reconcile.Request]bool
}

// completeAsync builds a controller whose reconciler may call [releaseWorker].
func completeAsync(b *builder.Builder, requeues *requeueSource, next reconcile.Reconciler) error {
	return b.WatchesRawSource(requeues).WithOptions(workers(asyncWorkers)).
		Complete(&asyncReconciler{next: next, requeues: requeues, backoff: errorBackoff(), running: map[reconcile.Request]bool{}})
}

type releaseKey struct{}

// releaseWorker is called before waiting for a broker.
func releaseWorker(ctx context.Context) { ctx.Value(releaseKey{}).(context.CancelFunc)() }

func (a *asyncReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	a.mu.Lock()
	_, busy := a.running[req]
	a.running[req] = busy
	a.mu.Unlock()
	if busy {
		return reconcile.Result{}, nil
	}

	worker, release := context.WithCancel(context.Background())
	go func() {
		defer release()
		result, err := a.run(context.WithValue(ctx, releaseKey{}, release), req)
		a.finish(ctx, req, result, err)
	}()
	<-worker.Done()
	return reconcile.Result{}, nil
}

// run turns a panic into an error, as controller-runtime does on its own goroutines.
func (a *asyncReconciler) run(ctx context.Context, req reconcile.Request) (_ reconcile.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return a.next.Reconcile(ctx, req)
}

func (a *asyncReconciler) finish(ctx context.Context, req reconcile.Request, result reconcile.Result, err error) {
	if err != nil {
		klog.FromContext(ctx).Error(err, "Reconciler error")
		result.RequeueAfter = a.backoff.When(req)
	} else {
		a.backoff.Forget(req)
	}

	a.mu.Lock()
	again := a.running[req]
	delete(a.running, req)
	a.mu.Unlock()
	if again {
		a.requeues.wake(req.NamespacedName)
	} else if result.RequeueAfter > 0 {
		a.requeues.wakeAfter(req.NamespacedName, result.RequeueAfter)
	}
}
