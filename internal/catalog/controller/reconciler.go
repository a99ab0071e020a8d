package controller

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

// resource is an instance or a binding: what the protocol does not treat alike.
// A method's error may be a [blockedError].
type resource interface {
	object() client.Object
	// status points to the object's status.
	status() any
	record() operation.Record
	parameters(ctx context.Context) (parameters.Set, error)
	// drifted reports whether a Secret has changed in a way that calls for a request.
	drifted(ctx context.Context) bool
	// locate finds the broker, and what to ask it about.
	locate(ctx context.Context, action operation.Action) (brokerTarget, error)
	// prepare checks and builds a request, and notes in the status what it asks for.
	prepare(ctx context.Context, action operation.Action, target brokerTarget) (request, error)
	// conclude keeps what the broker said, in the status or a Secret. Failing to do so changes the outcome.
	conclude(ctx context.Context, broker *osb.Client, target brokerTarget, result *osb.Result, outcome operation.Outcome) operation.Outcome
}

// request sends a prepared request.
type request func(context.Context, *osb.Client) (osb.Result, error)

// errOrphaned means that nothing is left through which to reach the broker, nor ever will be.
var errOrphaned = errors.New("the instance is gone")

// reconciler reconciles instances, or bindings.
type reconciler struct {
	*catalog
	newResource func(metav1.ObjectMeta) resource
	states      retryStates
	requeues    requeueSource
}

// addReconciler completes the controller of the resources that list holds.
func (c *catalog) addReconciler(b *builder.Builder, list client.ObjectList, newResource func(metav1.ObjectMeta) resource) error {
	r := &reconciler{catalog: c, newResource: newResource}
	b = c.watchDependencies(b, list).For(newResource(metav1.ObjectMeta{}).object(), specChanged())
	return completeAsync(b, &r.requeues, r)
}

func (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	res := r.newResource(metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name})
	return r.states.with(ctx, r.catalog, res.object(), func(state *retryState) (time.Duration, error) {
		current := &reconciliation{reconciler: r, resource: res, state: state}
		current.stored = current.snapshot()
		return current.run(ctx)
	})
}
