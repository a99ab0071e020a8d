package controller

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// memo is what a reconciler remembers of one object. None of it has to survive a restart.
type memo struct {
	uid        types.UID
	generation int64
	// seen is the newest resourceVersion that the reconciler has had in hand.
	seen string
	// outdated means that a write has shown seen to be old.
	outdated bool

	failingSince, pollingSince, outOfReachSince time.Time
	// quietUntil is when the broker's Retry-After ends.
	quietUntil time.Time
	// told holds the reasons of the events so far.
	told sets.Set[string]
	// sentSecrets are the values from Secrets in the last request. The broker may repeat them after the Secrets have changed.
	sentSecrets []string
}

// reset ends a run of retries.
func (m *memo) reset() {
	m.failingSince, m.pollingSince, m.outOfReachSince = time.Time{}, time.Time{}, time.Time{}
	m.quietUntil, m.told = time.Time{}, sets.New[string]()
}

// memory holds a reconciler's memos. One key is never reconciled twice at once, so a memo needs no lock.
type memory struct{ memos sync.Map }

// with fills in obj, which has its key, and calls work unless it is gone.
// Work returns how long to wait for the next turn, or 0 to wait for an event.
//
// The cache may lag behind the reconciler's own last write, and would then
// have it ask the broker again for what is done. Only then is obj read live.
func (mem *memory) with(ctx context.Context, c *catalog, obj client.Object, work func(*memo) (time.Duration, error)) (reconcile.Result, error) {
	key := client.ObjectKeyFromObject(obj)
	if err := c.cache.Get(ctx, key, obj); err != nil {
		mem.memos.Delete(key)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	stored, _ := mem.memos.LoadOrStore(key, &memo{})
	m := stored.(*memo)
	if order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), m.seen); m.outdated || err == nil && order < 0 {
		if err := c.api.Get(ctx, key, obj); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
	}
	if m.uid != obj.GetUID() || m.generation != obj.GetGeneration() {
		m.uid, m.generation = obj.GetUID(), obj.GetGeneration()
		m.reset()
	}
	if abandoned(obj) {
		return reconcile.Result{}, nil
	}

	wait, err := work(m)
	// The deletion that the last finalizer's removal causes has no version of its own.
	m.seen, m.outdated = obj.GetResourceVersion(), err != nil || abandoned(obj)
	return requeue(ctx, wait, err)
}

// requeue keeps out of the log the errors that only mean "look again".
func requeue(ctx context.Context, wait time.Duration, err error) (reconcile.Result, error) {
	switch {
	case ctx.Err() != nil:
		return reconcile.Result{}, nil
	case apierrors.IsConflict(err):
		return reconcile.Result{RequeueAfter: shortestPause}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: wait}, nil
}
