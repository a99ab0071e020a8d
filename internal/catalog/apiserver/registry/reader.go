package registry

import (
	"context"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Admission reads through a Registry, so what it sees is never stale.
var _ client.Reader = &Registry{}

// Get reads an object from etcd.
func (r *Registry) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	return r.read(into, func(store *genericregistry.Store) (runtime.Object, error) {
		return store.Get(request.WithNamespace(ctx, key.Namespace), key.Name, &metav1.GetOptions{})
	})
}

// List reads objects from etcd, by namespace, labels and fields.
func (r *Registry) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	options := (&client.ListOptions{}).ApplyOptions(opts)
	return r.read(into, func(store *genericregistry.Store) (runtime.Object, error) {
		return store.List(request.WithNamespace(ctx, options.Namespace),
			&internalversion.ListOptions{LabelSelector: options.LabelSelector, FieldSelector: options.FieldSelector})
	})
}

func (r *Registry) read(into runtime.Object, from func(*genericregistry.Store) (runtime.Object, error)) error {
	store, ok := r.stores[reflect.TypeOf(into)]
	if !ok {
		return fmt.Errorf("the catalog does not store %T", into)
	}
	found, err := from(store)
	if err != nil {
		return err
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(found).Elem())
	return nil
}
