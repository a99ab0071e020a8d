package controller

import (
	"context"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// dependencyIndex finds brokers, instances and bindings by what they depend
// on, so that no event costs a walk over all of them.
const dependencyIndex = "dependsOn"

// The kinds of dependency.
const (
	onSecret   = "secret"
	onClass    = "class"
	onPlan     = "plan"
	onInstance = "instance"
	// onCatalog is for what cannot be sent yet, and any change of a broker, class, plan or name may free.
	onCatalog = "catalog"
	// onBrokerOf, with an instance's key, is for what its broker has failed. Only a
	// change of that broker's settings or credentials ends the back-off.
	onBrokerOf = "brokerOf"
)

func dependency(kind string, key client.ObjectKey) string {
	return path.Join(kind, key.Namespace, key.Name)
}

func indexDependencies(ctx context.Context, indexer client.FieldIndexer) error {
	for _, obj := range []client.Object{&v1beta1.ClusterServiceBroker{}, &v1beta1.ServiceBroker{}, &v1beta1.ServiceInstance{}, &v1beta1.ServiceBinding{}} {
		if err := indexer.IndexField(ctx, obj, dependencyIndex, dependencies); err != nil {
			return err
		}
	}
	return nil
}

func dependencies(obj client.Object) []string {
	var all []string
	add := func(kind, namespace, name string) {
		all = append(all, dependency(kind, client.ObjectKey{Namespace: namespace, Name: name}))
	}
	addRequest := func(instance string, spec v1beta1.RequestSpec, status v1beta1.OperationStatus) {
		for _, source := range spec.ParametersFrom {
			add(onSecret, obj.GetNamespace(), source.SecretKeyRef.Name)
		}
		switch ready := meta.FindStatusCondition(status.Conditions, v1beta1.ConditionReady); {
		case status.AsyncOpInProgress:
		case status.OrphanMitigationInProgress:
			add(onBrokerOf, obj.GetNamespace(), instance)
		case ready == nil || status.ObservedGeneration != obj.GetGeneration() || waitsForCatalog(ready.Reason):
			all = append(all, onCatalog)
		case ready.Status != metav1.ConditionTrue:
			add(onBrokerOf, obj.GetNamespace(), instance)
		}
	}

	switch obj := obj.(type) {
	case v1beta1.Broker:
		if secret, _ := authSecret(obj); secret != nil {
			add(onSecret, secret.Namespace, secret.Name)
		}
	case *v1beta1.ServiceInstance:
		addRequest(obj.Name, obj.Spec.RequestSpec, obj.Status.OperationStatus)
		for _, kind := range []string{onClass, onPlan} {
			for _, key := range entriesInUse(obj, kind) {
				add(kind, key.Namespace, key.Name)
			}
		}
	case *v1beta1.ServiceBinding:
		addRequest(obj.Spec.InstanceRef.Name, obj.Spec.RequestSpec, obj.Status.OperationStatus)
		add(onInstance, obj.Namespace, obj.Spec.InstanceRef.Name)
		add(onSecret, obj.Namespace, obj.Spec.SecretName)
		for _, secret := range transformSecrets(transforms(obj)) {
			add(onSecret, secret.Namespace, secret.Name)
		}
	}
	return all
}

// waitsForCatalog reports whether the reason of a Ready condition is one that the catalog's contents can remove.
func waitsForCatalog(reason string) bool {
	return strings.HasPrefix(reason, "References") || reason == v1beta1.ReasonErrorWithParameters || reason == v1beta1.ReasonErrorNonbindableServiceClass
}

// entriesInUse returns an instance's class, or its plans: the one that it
// asks for, and the one that the broker last accepted or is provisioning.
func entriesInUse(instance *v1beta1.ServiceInstance, kind string) []client.ObjectKey {
	class, plan := lookup.Refs(instance)
	keys := []client.ObjectKey{class}
	if kind == onPlan {
		atBroker := instance.Status.ExternalProperties
		if atBroker == nil && instance.Status.CurrentOperation != "" {
			atBroker = instance.Status.InProgressProperties
		}
		keys = []client.ObjectKey{plan, {Namespace: class.Namespace, Name: lookup.ObjectName(planID(atBroker))}}
	}
	return slices.Compact(slices.DeleteFunc(keys, func(key client.ObjectKey) bool { return key.Name == "" }))
}

// dependents returns the keys of the objects, of the kind that list holds, that have a dependency.
func (c *catalog) dependents(ctx context.Context, list client.ObjectList, on string) []client.ObjectKey {
	list = list.DeepCopyObject().(client.ObjectList)
	var keys []client.ObjectKey
	err := c.cache.List(ctx, list, client.MatchingFields{dependencyIndex: on}, client.UnsafeDisableDeepCopy)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			keys = append(keys, client.ObjectKeyFromObject(item.(client.Object)))
			return nil
		})
	}
	if err != nil && ctx.Err() == nil { // The cache is synced before any event, so this takes a bug.
		klog.FromContext(ctx).Error(err, "Cannot look up dependents", "on", on)
	}
	return keys
}

// inUse reports whether an instance has the class or plan. Unlike [catalog.dependents], it does not guess on an error.
func (c *catalog) inUse(ctx context.Context, kind string, key client.ObjectKey) (bool, error) {
	var instances v1beta1.ServiceInstanceList
	err := c.cache.List(ctx, &instances, client.MatchingFields{dependencyIndex: dependency(kind, key)}, client.Limit(1), client.UnsafeDisableDeepCopy)
	return len(instances.Items) > 0, err
}

// enqueue is an event handler that reconciles the objects that find returns.
func enqueue(find func(context.Context, client.Object) []client.ObjectKey) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []reconcile.Request {
		var requests []reconcile.Request
		for _, key := range find(ctx, obj) {
			requests = append(requests, reconcile.Request{NamespacedName: key})
		}
		return requests
	})
}

// specChanged keeps a reconciler's own status from waking it, which would defeat its pauses.
func specChanged() builder.Predicates {
	return builder.WithPredicates(predicate.GenerationChangedPredicate{})
}

func onlyDeletions() builder.Predicates {
	return builder.WithPredicates(predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(event.UpdateEvent) bool { return false },
	})
}

// brokersUsing returns the brokers, of both scopes, whose credentials are in a Secret.
func (c *catalog) brokersUsing(ctx context.Context, secret client.Object) []client.ObjectKey {
	on := dependency(onSecret, client.ObjectKeyFromObject(secret))
	return append(c.dependents(ctx, &v1beta1.ClusterServiceBrokerList{}, on), c.dependents(ctx, &v1beta1.ServiceBrokerList{}, on)...)
}

// watchDependencies wakes the instances or bindings, as list says, that wait for a Secret, the catalog or their broker.
func (c *catalog) watchDependencies(b *builder.Builder, list client.ObjectList) *builder.Builder {
	stuck := enqueue(func(ctx context.Context, _ client.Object) []client.ObjectKey {
		return c.dependents(ctx, list, onCatalog)
	})
	for _, obj := range []client.Object{
		&v1beta1.ClusterServiceBroker{}, &v1beta1.ClusterServiceClass{}, &v1beta1.ClusterServicePlan{},
		&v1beta1.ServiceBroker{}, &v1beta1.ServiceClass{}, &v1beta1.ServicePlan{},
		&v1alpha1.ServiceName{}, &v1alpha1.PlanName{},
	} {
		b = b.Watches(obj, stuck)
	}
	failedBy := func(ctx context.Context, broker client.ObjectKey) (keys []client.ObjectKey) {
		instances, _ := instancesAt(ctx, c.cache, broker) // They also retry by themselves.
		for _, instance := range instances {
			keys = append(keys, c.dependents(ctx, list, dependency(onBrokerOf, instance))...)
		}
		return keys
	}
	for _, broker := range []client.Object{&v1beta1.ClusterServiceBroker{}, &v1beta1.ServiceBroker{}} {
		b = b.Watches(broker, enqueue(func(ctx context.Context, broker client.Object) []client.ObjectKey {
			return failedBy(ctx, client.ObjectKeyFromObject(broker))
		}), specChanged())
	}
	return b.WatchesMetadata(&corev1.Secret{}, enqueue(func(ctx context.Context, secret client.Object) []client.ObjectKey {
		keys := c.dependents(ctx, list, dependency(onSecret, client.ObjectKeyFromObject(secret)))
		for _, broker := range c.brokersUsing(ctx, secret) {
			keys = append(keys, failedBy(ctx, broker)...)
		}
		return keys
	}))
}
