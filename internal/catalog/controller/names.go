package controller

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/relist"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// watchNames keeps names right between relists: when an operator writes one, and when a broker goes.
// They are reconciled together, since one's state depends on another's.
func (c *catalog) watchNames(mgr manager.Manager) error {
	all := enqueue(func(context.Context, client.Object) []client.ObjectKey { return []client.ObjectKey{{Name: "all"}} })
	return builder.ControllerManagedBy(mgr).Named("names").
		Watches(&v1alpha1.ServiceName{}, all).
		Watches(&v1alpha1.PlanName{}, all).
		Watches(&v1beta1.ClusterServiceBroker{}, all, onlyDeletions()).
		Watches(&v1beta1.ClusterServiceClass{}, all, onlyDeletions()).
		Watches(&v1beta1.ClusterServicePlan{}, all, onlyDeletions()).
		WithOptions(workers(1)).
		Complete(reconcile.Func(c.reconcileNames))
}

func (c *catalog) reconcileNames(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	c.clusterScope.Lock()
	defer c.clusterScope.Unlock()
	cached, err := readCatalog(ctx, c.cache)
	if err == nil && len(relist.Names(cached, "")) > 0 {
		err = c.syncNames(ctx, "")
	}
	return requeue(ctx, 0, err)
}

// syncNames writes the names, with new ones for the relisted broker. The caller holds clusterScope.
func (c *catalog) syncNames(ctx context.Context, relisted string) error {
	live, err := readCatalog(ctx, c.api)
	if err != nil {
		return err
	}
	return inParallel(relist.Names(live, relisted), func(_ int, change relist.NameChange) error {
		if err := c.writeName(ctx, change); err != nil {
			return fmt.Errorf("write a stable name: %w", err)
		}
		return nil
	})
}

func (c *catalog) writeName(ctx context.Context, change relist.NameChange) error {
	switch {
	case change.Old == nil:
		return c.api.Create(ctx, change.New)
	case change.New == nil:
		return client.IgnoreNotFound(c.api.Delete(ctx, change.Old, client.Preconditions{ResourceVersion: new(change.Old.GetResourceVersion())}))
	}
	// The status goes first: it records the old ID, which a crash after the spec would lose.
	written := change.Old.DeepCopyObject().(client.Object)
	writtenGUID, writtenStatus := nameParts(written)
	guid, status := nameParts(change.New)
	*writtenStatus = *status
	if err := c.updateStatus(ctx, written); err != nil || *guid == *writtenGUID {
		return client.IgnoreNotFound(err)
	}
	*writtenGUID = *guid
	return c.api.Update(ctx, written)
}

func nameParts(name client.Object) (guid *string, status *v1alpha1.NameStatus) {
	if service, ok := name.(*v1alpha1.ServiceName); ok {
		return &service.Spec.ServiceGUID, &service.Status
	}
	plan := name.(*v1alpha1.PlanName)
	return &plan.Spec.PlanGUID, &plan.Status
}

func readCatalog(ctx context.Context, reader client.Reader) (relist.Catalog, error) {
	var services v1alpha1.ServiceNameList
	var plans v1alpha1.PlanNameList
	var catalog relist.Catalog
	var brokersErr, entriesErr error
	catalog.Brokers, brokersErr = lookup.Brokers(ctx, reader, "", client.UnsafeDisableDeepCopy)
	catalog.Classes, catalog.Plans, entriesErr = entriesIn(ctx, reader, "")
	err := errors.Join(brokersErr, entriesErr, reader.List(ctx, &services, client.UnsafeDisableDeepCopy), reader.List(ctx, &plans, client.UnsafeDisableDeepCopy))
	catalog.ServiceNames, catalog.PlanNames = services.Items, plans.Items
	return catalog, err
}
