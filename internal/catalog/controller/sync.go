package controller

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/relist"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/osb"
)

// parallelWrites is how many objects a relist writes at once.
const parallelWrites = 8

// sync makes a broker's classes, plans and names say what its catalog does.
// It returns what is wrong with the services that it had to leave out.
func (c *catalog) sync(ctx context.Context, broker v1beta1.Broker, listing osb.Listing) (problems []string, err error) {
	defer c.lockScope(broker)()
	// Not from the cache: the broker is about to be called up to date.
	classes, plans, err := entriesIn(ctx, c.api, broker.GetNamespace())
	if err != nil {
		return nil, err
	}
	changes, err := relist.Diff(broker, listing, classes, plans)
	if err != nil {
		return []string{err.Error()}, nil
	}

	refusals := make([]string, len(changes.Services))
	err = inParallel(changes.Services, func(i int, service relist.ServiceChanges) error {
		err := c.writeService(ctx, service.Entries)
		if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) || apierrors.IsRequestEntityTooLargeError(err) {
			refusals[i], err = relist.Problem(service.Name, err), nil
		}
		return err
	})
	if err == nil {
		err = inParallel(changes.Removed, func(_ int, entry v1beta1.CatalogEntry) error {
			return client.IgnoreNotFound(c.overwriteStatus(ctx, entry, v1beta1.CatalogEntryStatus{RemovedFromBrokerCatalog: true}))
		})
	}
	if err == nil && broker.GetNamespace() == "" {
		err = c.syncNames(ctx, broker.GetName())
	}
	return append(changes.Problems, slices.DeleteFunc(refusals, func(s string) bool { return s == "" })...), err
}

func (c *catalog) writeService(ctx context.Context, entries []v1beta1.CatalogEntry) error {
	// A new class comes last. If it were refused only then, its plans would be left behind.
	if last := entries[len(entries)-1]; len(entries) > 1 && last.GetResourceVersion() == "" {
		if err := c.api.Create(ctx, last.DeepCopyObject().(client.Object), client.DryRunAll); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		if err := c.writeEntry(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

func (c *catalog) writeEntry(ctx context.Context, entry v1beta1.CatalogEntry) error {
	if entry.GetResourceVersion() == "" {
		return c.api.Create(ctx, entry)
	}
	if err := c.api.Update(ctx, entry); err != nil || !entry.EntryStatus().RemovedFromBrokerCatalog {
		return err
	}
	return c.overwriteStatus(ctx, entry, v1beta1.CatalogEntryStatus{})
}

// lockScope keeps other cluster-scoped brokers from writing until unlock is
// called. Namespaced ones have no names, and a lost race for an ID only costs them a retry.
func (c *catalog) lockScope(broker v1beta1.Broker) (unlock func()) {
	if broker.GetNamespace() != "" {
		return func() {}
	}
	c.clusterScope.Lock()
	return c.clusterScope.Unlock
}

func entriesIn(ctx context.Context, reader client.Reader, namespace string) ([]v1beta1.Class, []v1beta1.Plan, error) {
	classes, err := lookup.Classes(ctx, reader, namespace, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, nil, fmt.Errorf("list classes: %w", err)
	}
	plans, err := lookup.Plans(ctx, reader, namespace, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, nil, fmt.Errorf("list plans: %w", err)
	}
	return classes, plans, nil
}

func inParallel[T any](items []T, write func(int, T) error) error {
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for i, item := range items {
		group.Go(func() error { return write(i, item) })
	}
	return group.Wait()
}
