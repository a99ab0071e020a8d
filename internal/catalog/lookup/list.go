package lookup

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Brokers lists the brokers in namespace, or the cluster-scoped ones if that is empty.
func Brokers(ctx context.Context, r client.Reader, namespace string, opts ...client.ListOption) ([]v1beta1.Broker, error) {
	return list[v1beta1.Broker](ctx, r, namespace, &v1beta1.ClusterServiceBrokerList{}, &v1beta1.ServiceBrokerList{}, opts)
}

// Classes lists the classes in namespace, or the cluster-scoped ones if that is empty.
func Classes(ctx context.Context, r client.Reader, namespace string, opts ...client.ListOption) ([]v1beta1.Class, error) {
	return list[v1beta1.Class](ctx, r, namespace, &v1beta1.ClusterServiceClassList{}, &v1beta1.ServiceClassList{}, opts)
}

// Plans lists the plans in namespace, or the cluster-scoped ones if that is empty.
func Plans(ctx context.Context, r client.Reader, namespace string, opts ...client.ListOption) ([]v1beta1.Plan, error) {
	return list[v1beta1.Plan](ctx, r, namespace, &v1beta1.ClusterServicePlanList{}, &v1beta1.ServicePlanList{}, opts)
}

// PlansOf lists the plans that an instance of class may have. A user's copy of
// a class that has no plans of its own offers those of the original.
func PlansOf(ctx context.Context, r client.Reader, class v1beta1.Class) ([]v1beta1.Plan, error) {
	field := v1beta1.FieldClusterServiceClassRef
	if class.GetNamespace() != "" {
		field = v1beta1.FieldServiceClassRef
	}
	plans, err := Plans(ctx, r, class.GetNamespace(), ByField(field, class.GetName()))
	if original := ObjectName(class.EntrySpec().ExternalID); err == nil && len(plans) == 0 && original != class.GetName() {
		return Plans(ctx, r, class.GetNamespace(), ByField(field, original))
	}
	return plans, err
}

func list[T any](ctx context.Context, r client.Reader, namespace string, cluster, namespaced client.ObjectList, opts []client.ListOption) ([]T, error) {
	into := cluster
	if namespace != "" {
		into = namespaced
	}
	if err := r.List(ctx, into, append([]client.ListOption{client.InNamespace(namespace)}, opts...)...); err != nil {
		return nil, fmt.Errorf("read the catalog: %w", err)
	}
	var items []T
	err := meta.EachListItem(into, func(item runtime.Object) error {
		items = append(items, item.(T))
		return nil
	})
	return items, err
}

// get fills in obj, which has its name and namespace, and reports whether it exists.
func get(ctx context.Context, r client.Reader, obj client.Object) (bool, error) {
	err := r.Get(ctx, client.ObjectKeyFromObject(obj), obj)
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("read the catalog: %w", err)
	}
	return err == nil, nil
}

// only returns obj, filled in, as a list of one, or an empty list if it does not exist.
func only[T client.Object](ctx context.Context, r client.Reader, obj T) ([]T, error) {
	if name := obj.GetName(); name == "" || StableName(name) != name { // No object has such a name, and no client would ask for it.
		return nil, nil
	}
	if found, err := get(ctx, r, obj); !found {
		return nil, err
	}
	return []T{obj}, nil
}
