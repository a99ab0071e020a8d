package controller

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

// brokers is the reconciler of both kinds of broker: a key with no namespace is a cluster-scoped one's.
type brokers struct {
	*catalog
	states retryStates
}

// relists holds the brokers whose classes and plans are known to be out of date.
type relists struct {
	requeueSource
	pending sync.Map
}

func (r *relists) request(broker client.ObjectKey) {
	r.pending.Store(broker, true)
	r.wake(broker)
}

func (c *catalog) watchBrokers(mgr manager.Manager) error {
	b := builder.ControllerManagedBy(mgr).Named("broker").
		Watches(&v1beta1.ClusterServiceBroker{}, &handler.EnqueueRequestForObject{}, specChanged()).
		Watches(&v1beta1.ServiceBroker{}, &handler.EnqueueRequestForObject{}, specChanged()).
		WatchesMetadata(&corev1.Secret{}, enqueue(c.brokersUsing)).
		Watches(&v1beta1.ServiceInstance{}, enqueue(c.brokersWaitingFor), onlyDeletions())

	// What somebody deletes of a broker's offer is put back.
	restore := enqueue(func(_ context.Context, obj client.Object) []client.ObjectKey {
		if entry := obj.(v1beta1.CatalogEntry); lookup.Managed(entry) && !entry.EntryStatus().RemovedFromBrokerCatalog {
			c.relists.request(client.ObjectKey{Namespace: entry.GetNamespace(), Name: entry.BrokerName()})
		}
		return nil
	})
	for _, entry := range []client.Object{&v1beta1.ClusterServiceClass{}, &v1beta1.ClusterServicePlan{}, &v1beta1.ServiceClass{}, &v1beta1.ServicePlan{}} {
		b = b.Watches(entry, restore, onlyDeletions())
	}
	return completeAsync(b, &c.relists.requeueSource, &brokers{catalog: c})
}

func (r *brokers) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	broker := v1beta1.NewBroker(req.Namespace, req.Name)
	result, err := r.states.with(ctx, r.catalog, broker, func(state *retryState) (time.Duration, error) {
		if broker.GetDeletionTimestamp() != nil {
			return r.finalize(ctx, broker, state)
		}
		if quiet := time.Until(state.notBefore); quiet > 0 {
			return quiet, nil
		}
		_, requested := r.relists.pending.LoadAndDelete(req.NamespacedName)
		if due, wait := relistDue(broker, r.relistInterval, time.Now()); !due && !requested {
			return wait, nil
		}
		wait, err := r.relist(ctx, broker, state)
		if err != nil {
			r.relists.pending.Store(req.NamespacedName, true)
		}
		return wait, err
	})
	if broker.GetUID() == "" {
		r.connections.Delete(req.NamespacedName)
		r.relists.pending.Delete(req.NamespacedName)
	}
	return result, err
}

// relist fetches a catalog and lists it. A failure leaves the known classes as they are.
func (r *brokers) relist(ctx context.Context, broker v1beta1.Broker, state *retryState) (time.Duration, error) {
	old := broker.BrokerStatus().DeepCopy()
	status := broker.BrokerStatus()
	listing, err := r.fetch(ctx, broker)
	if blocker, failed := errors.AsType[*blockedError](err); failed && ctx.Err() == nil {
		var asked time.Duration
		if failure, answered := errors.AsType[*osb.Error](err); answered {
			asked = failure.RetryAfter
		}
		status.OperationStartTime = cmp.Or(status.OperationStartTime, new(metav1.Now()))
		return state.nextDelay(retryDelay, &state.failingSince, asked), r.report(ctx, broker, old, state, blocker.Reason, blocker.Message)
	} else if err != nil {
		return 0, err
	}

	problems, err := r.sync(ctx, broker, listing)
	if err != nil {
		return 0, err
	}
	status.ReconciledGeneration, status.LastCatalogRetrievalTime, status.OperationStartTime = broker.GetGeneration(), new(metav1.Now()), nil
	if len(problems) > 0 {
		// The broker answers, and is not about to answer differently.
		return maxRetryDelay, r.report(ctx, broker, old, state, v1beta1.ReasonErrorSyncingCatalog, firstFew(problems, "; "))
	}
	state.reset()
	// The next reconciliation finds when the next relist is due.
	return minDelay, r.report(ctx, broker, old, state, v1beta1.ReasonFetchedCatalog, "the catalog is fetched")
}

// fetch returns a [blockedError] for whatever is the broker's doing.
func (r *brokers) fetch(ctx context.Context, broker v1beta1.Broker) (osb.Listing, error) {
	session, err := r.connect(ctx, broker, false)
	if err != nil {
		return osb.Listing{}, err
	}
	releaseWorker(ctx)
	listing, err := session.Catalog(ctx)
	if err != nil {
		text := parameters.RedactText(err.Error(), session.secrets...)
		return listing, errors.Join(blocked(v1beta1.ReasonErrorFetchingCatalog, "%s", text), err)
	}
	return listing, nil
}

// report sets the Ready condition, and writes the status if it differs from old.
func (r *brokers) report(ctx context.Context, broker v1beta1.Broker, old *v1beta1.ServiceBrokerStatus, state *retryState, reason, message string) error {
	status := broker.BrokerStatus()
	ready := metav1.Condition{
		Type: v1beta1.ConditionReady, Status: metav1.ConditionFalse,
		Reason: reason, Message: printable(message, maxMessage), ObservedGeneration: broker.GetGeneration(),
	}
	if reason == v1beta1.ReasonFetchedCatalog {
		ready.Status = metav1.ConditionTrue
	}
	before := meta.FindStatusCondition(old.Conditions, v1beta1.ConditionReady)
	meta.SetStatusCondition(&status.Conditions, ready)
	if equality.Semantic.DeepEqual(old, status) {
		return nil
	}
	if err := r.overwriteStatus(ctx, broker, status); err != nil {
		return err
	}
	if before == nil || before.Reason != reason {
		r.recordEvent(broker, state, operation.Event{Warning: ready.Status == metav1.ConditionFalse, Reason: reason, Message: message})
	}
	return nil
}
