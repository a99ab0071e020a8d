package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/relist"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// finalize lets a broker go, with its classes and plans, once it has no instances.
func (r *brokers) finalize(ctx context.Context, broker v1beta1.Broker, state *retryState) (time.Duration, error) {
	// The cache answers while instances remain; that none does, only the API server can tell.
	for _, reader := range []client.Reader{r.cache, r.api} {
		instances, err := instancesAt(ctx, reader, client.ObjectKeyFromObject(broker))
		if err != nil {
			return 0, err
		}
		var names []string
		for _, instance := range instances {
			names = append(names, instance.String())
		}
		if slices.Sort(names); len(names) > 0 {
			return maxRetryDelay, r.report(ctx, broker, broker.BrokerStatus().DeepCopy(), state,
				v1beta1.ReasonDeletionBlockedByExistingInstances, "waiting for these instances to be deleted: "+firstFew(names, ", "))
		}
	}

	defer r.lockScope(broker)()
	classes, plans, err := entriesIn(ctx, r.api, broker.GetNamespace())
	if err != nil {
		return 0, err
	}
	for _, entry := range relist.Entries(plans, classes...) {
		if !relist.ManagedBy(broker, entry) {
			continue
		}
		if err := r.api.Delete(ctx, entry); client.IgnoreNotFound(err) != nil {
			return 0, fmt.Errorf("delete %s: %w", entry.GetName(), err)
		}
	}
	return 0, r.setFinalizer(ctx, broker, false)
}

// instancesAt returns the keys of the instances of a broker's classes, users' own included.
func instancesAt(ctx context.Context, reader client.Reader, broker client.ObjectKey) ([]client.ObjectKey, error) {
	classes, err := lookup.Classes(ctx, reader, broker.Namespace, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, err
	}
	offered := sets.New[client.ObjectKey]()
	for _, class := range classes {
		if class.BrokerName() == broker.Name {
			offered.Insert(client.ObjectKeyFromObject(class))
		}
	}
	var instances v1beta1.ServiceInstanceList
	if err := reader.List(ctx, &instances, client.InNamespace(broker.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list instances: %w", err)
	}
	var keys []client.ObjectKey
	for i := range instances.Items {
		if class, _ := lookup.Refs(&instances.Items[i]); offered.Has(class) {
			keys = append(keys, client.ObjectKeyFromObject(&instances.Items[i]))
		}
	}
	return keys, nil
}

// brokersWaitingFor returns the brokers whose deletion an instance may have held up.
func (c *catalog) brokersWaitingFor(ctx context.Context, instance client.Object) []client.ObjectKey {
	class, _ := lookup.Refs(instance.(*v1beta1.ServiceInstance))
	all, _ := lookup.Brokers(ctx, c.cache, class.Namespace, client.UnsafeDisableDeepCopy) // They also look again by themselves.
	var keys []client.ObjectKey
	for _, broker := range all {
		if broker.GetDeletionTimestamp() != nil {
			keys = append(keys, client.ObjectKeyFromObject(broker))
		}
	}
	return keys
}
