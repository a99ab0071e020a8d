package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// entries is the reconciler of classes, or of plans. While an instance uses
// one, a finalizer keeps it from the garbage collector and from its namespace's
// deletion. Once none does, one that its broker has removed is deleted.
type entries struct {
	*catalog
	kind string
}

func (c *catalog) watchEntries(ctx context.Context, mgr manager.Manager) error {
	return errors.Join(entries{c, onClass}.watch(ctx, mgr), entries{c, onPlan}.watch(ctx, mgr))
}

func (r entries) newEntry(key client.ObjectKey) v1beta1.CatalogEntry {
	if r.kind == onClass {
		return v1beta1.NewClass(key.Namespace, key.Name)
	}
	return v1beta1.NewPlan(key.Namespace, key.Name)
}

func (r entries) watch(ctx context.Context, mgr manager.Manager) error {
	used := func(_ context.Context, instance client.Object) []client.ObjectKey {
		return entriesInUse(instance.(*v1beta1.ServiceInstance), r.kind)
	}
	useChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !slices.Equal(entriesInUse(e.ObjectOld.(*v1beta1.ServiceInstance), r.kind), entriesInUse(e.ObjectNew.(*v1beta1.ServiceInstance), r.kind))
	}}
	// One more instance changes nothing for an entry that is held, and a look at all of them takes time.
	useChanged.CreateFunc = func(e event.CreateEvent) bool {
		return slices.ContainsFunc(used(ctx, e.Object), func(key client.ObjectKey) bool {
			entry := r.newEntry(key)
			return r.cache.Get(ctx, key, entry) != nil || !controllerutil.ContainsFinalizer(entry, v1beta1.Finalizer)
		})
	}
	return builder.ControllerManagedBy(mgr).Named(r.kind).
		Watches(r.newEntry(client.ObjectKey{}), &handler.EnqueueRequestForObject{}).
		Watches(r.newEntry(client.ObjectKey{Namespace: "any"}), &handler.EnqueueRequestForObject{}).
		Watches(&v1beta1.ServiceInstance{}, enqueue(used), builder.WithPredicates(useChanged)).
		WithOptions(workers(4)).
		Complete(r)
}

func (r entries) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return requeue(ctx, 0, client.IgnoreNotFound(r.reconcile(ctx, r.newEntry(req.NamespacedName))))
}

func (r entries) reconcile(ctx context.Context, entry v1beta1.CatalogEntry) error {
	key := client.ObjectKeyFromObject(entry)
	if err := r.cache.Get(ctx, key, entry); err != nil {
		return err
	}
	used, err := r.inUse(ctx, r.kind, key)
	if err != nil {
		return err
	}
	deleting := entry.GetDeletionTimestamp() != nil
	obsolete := lookup.Managed(entry) && entry.EntryStatus().RemovedFromBrokerCatalog
	if !used && (obsolete || deleting) {
		if used, err = r.justTaken(ctx, entry); err != nil {
			return err
		}
	}
	if used && deleting {
		return nil
	}
	if err := r.setFinalizer(ctx, entry, used); err != nil || used || !obsolete || deleting {
		return err
	}
	// The precondition fails if a relist has brought it back.
	return r.api.Delete(ctx, entry, client.Preconditions{ResourceVersion: new(entry.GetResourceVersion())})
}

// justTaken asks the API server for an instance of entry that the cache has yet to see.
func (r entries) justTaken(ctx context.Context, entry v1beta1.CatalogEntry) (bool, error) {
	cluster, namespaced := v1beta1.FieldClusterServiceClassRef, v1beta1.FieldServiceClassRef
	if r.kind == onPlan {
		cluster, namespaced = v1beta1.FieldClusterServicePlanRef, v1beta1.FieldServicePlanRef
	}
	selector := client.MatchingFields{cluster: entry.GetName()}
	if entry.GetNamespace() != "" {
		selector = client.MatchingFields{namespaced: entry.GetName()}
	}
	var instances v1beta1.ServiceInstanceList
	if err := r.api.List(ctx, &instances, client.InNamespace(entry.GetNamespace()), selector); err != nil {
		return false, fmt.Errorf("list instances: %w", err)
	}
	return len(instances.Items) > 0, nil
}
