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

// subject is an instance or a binding: what the protocol does not treat alike.
// A method's error may be an [obstacle].
type subject interface {
	object() client.Object
	// status points to the object's status.
	status() any
	record() operation.Record
	parameters(ctx context.Context) (parameters.Set, error)
	// drifted reports whether a Secret has changed in a way that calls for a request.
	drifted(ctx context.Context) bool
	// locate finds the broker, and what to ask it about.
	locate(ctx context.Context, action operation.Action) (site, error)
	// prepare checks and builds a request, and notes in the status what it asks for.
	prepare(ctx context.Context, action operation.Action, at site) (request, error)
	// conclude keeps what the broker said, in the status or a Secret. Failing to do so changes the outcome.
	conclude(ctx context.Context, broker *osb.Client, at site, result *osb.Result, outcome operation.Outcome) operation.Outcome
}

// request sends a prepared request.
type request func(context.Context, *osb.Client) (osb.Result, error)

// errOrphaned means that nothing is left through which to reach the broker, nor ever will be.
var errOrphaned = errors.New("the instance is gone")

// driver is the reconciler of instances, and of bindings.
type driver struct {
	*catalog
	newSubject func(metav1.ObjectMeta) subject
	memory     memory
	alarm      alarm
}

// drive completes the controller of the subjects that list holds.
func (c *catalog) drive(b *builder.Builder, list client.ObjectList, newSubject func(metav1.ObjectMeta) subject) error {
	d := &driver{catalog: c, newSubject: newSubject}
	return c.watchDependencies(b, list).
		For(newSubject(metav1.ObjectMeta{}).object(), specChanged()).
		WatchesRawSource(&d.alarm).
		WithOptions(workers(requestWorkers)).
		Complete(d)
}

func (d *driver) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	s := d.newSubject(metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name})
	return d.memory.with(ctx, d.catalog, s.object(), func(m *memo) (time.Duration, error) {
		t := &turn{driver: d, subject: s, memo: m}
		t.stored = t.snapshot()
		return t.run(ctx)
	})
}
