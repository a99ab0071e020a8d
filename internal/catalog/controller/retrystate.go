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

// retryState is what a reconciler remembers of one object. None of it has to survive a restart.
type retryState struct {
	uid        types.UID
	generation int64
	// firstSeen is when the reconciler met this generation.
	firstSeen time.Time
	// seen is the newest resourceVersion that the reconciler has had in hand, and seenAt when.
	seen   string
	seenAt time.Time
	// outdated means that a write has shown seen to be old.
	outdated bool

	failingSince, pollingSince, unreachableSince time.Time
	// notBefore is when the broker's Retry-After ends.
	notBefore time.Time
	// recorded holds the reasons of the events so far.
	recorded sets.Set[string]
	// sentSecrets are the values from Secrets in the last request. The broker may repeat them after the Secrets have changed.
	sentSecrets []string
}

// reset ends a run of retries.
func (state *retryState) reset() {
	state.failingSince, state.pollingSince, state.unreachableSince = time.Time{}, time.Time{}, time.Time{}
	state.notBefore, state.recorded = time.Time{}, sets.New[string]()
}

// retryStates holds a reconciler's states. One key is never reconciled twice at once, so a state needs no lock.
type retryStates struct{ byKey sync.Map }

// with fills in obj, which has its key, and calls work unless it is gone.
// Work returns how long to wait for the next reconciliation, or 0 to wait for an event.
//
// The cache may lag behind the reconciler's own last write, and would then
// have it ask the broker again for what is done. If it does not soon catch up, obj is read live.
func (s *retryStates) with(ctx context.Context, c *catalog, obj client.Object, work func(*retryState) (time.Duration, error)) (reconcile.Result, error) {
	key := client.ObjectKeyFromObject(obj)
	if err := c.cache.Get(ctx, key, obj); err != nil {
		s.byKey.Delete(key)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	stored, _ := s.byKey.LoadOrStore(key, &retryState{})
	state := stored.(*retryState)
	order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), state.seen)
	lags := err == nil && order < 0
	if lags && time.Since(state.seenAt) < cacheLag {
		return reconcile.Result{RequeueAfter: minDelay}, nil
	}
	if lags || state.outdated {
		if err := c.api.Get(ctx, key, obj); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
	}
	if state.uid != obj.GetUID() || state.generation != obj.GetGeneration() {
		state.uid, state.generation, state.firstSeen = obj.GetUID(), obj.GetGeneration(), time.Now()
		state.reset()
	}
	if abandoned(obj) {
		return reconcile.Result{}, nil
	}

	wait, err := work(state)
	// The deletion that the last finalizer's removal causes has no version of its own.
	state.seen, state.seenAt, state.outdated = obj.GetResourceVersion(), time.Now(), err != nil || abandoned(obj)
	return requeue(ctx, wait, err)
}

// requeue keeps out of the log the errors that only mean "look again".
func requeue(ctx context.Context, wait time.Duration, err error) (reconcile.Result, error) {
	switch {
	case ctx.Err() != nil:
		return reconcile.Result{}, nil
	case apierrors.IsConflict(err):
		return reconcile.Result{RequeueAfter: minDelay}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: wait}, nil
}
