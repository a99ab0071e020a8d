// Package registry stores the catalog's kinds in etcd. It decides what a write
// may change, and fills in what the server owns: defaults, labels, finalizers
// and the identity of the user.
package registry

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/registry/generic"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/apiserver/pkg/storage/storagebackend"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// kind is one of the kinds that are served.
type kind struct {
	schema.GroupVersionKind
	namespaced bool
	rules      rules
}

func kinds() []kind {
	const cluster, namespaced = false, true
	beta, alpha := v1beta1.GroupVersion.WithKind, v1alpha1.GroupVersion.WithKind
	return []kind{
		{beta("ClusterServiceBroker"), cluster, brokerRules()},
		{beta("ServiceBroker"), namespaced, brokerRules()},
		{beta("ClusterServiceClass"), cluster, classRules()},
		{beta("ServiceClass"), namespaced, classRules()},
		{beta("ClusterServicePlan"), cluster, planRules()},
		{beta("ServicePlan"), namespaced, planRules()},
		{beta("ServiceInstance"), namespaced, instanceRules()},
		{beta("ServiceBinding"), namespaced, bindingRules()},
		{alpha("ServiceName"), cluster, serviceNameRules()},
		{alpha("PlanName"), cluster, planNameRules()},
	}
}

// Registry is the storage of every kind.
type Registry struct {
	// Resources has the storage of each resource and subresource, by version and path.
	Resources map[string]map[string]rest.Storage
	// stores has each kind's store under the type of its object and of its list.
	stores map[reflect.Type]*genericregistry.Store
}

// Storage is an etcd, and how to open a kind's part of it.
type Storage struct {
	storagebackend.Config
	Open generic.StorageDecorator
}

// New connects to etcd. The scheme is a [NewScheme].
func New(scheme *runtime.Scheme, etcd Storage, controllerUser string) (*Registry, error) {
	r := &Registry{Resources: map[string]map[string]rest.Storage{}, stores: map[reflect.Type]*genericregistry.Store{}}
	codecs := serializer.NewCodecFactory(scheme)
	for _, k := range kinds() {
		etcd.Codec, etcd.EncodeVersioner = codecs.LegacyCodec(k.GroupVersion()), k.GroupVersion()
		strategy := strategy{ObjectTyper: scheme, NameGenerator: names.SimpleNameGenerator, kind: k, controllerUser: controllerUser}
		store, err := newStore(scheme, strategy, etcd)
		if err != nil {
			return nil, fmt.Errorf("open the storage of %s: %w", k.Kind, err)
		}
		r.stores[reflect.TypeOf(store.New())], r.stores[reflect.TypeOf(store.NewList())] = store, store

		if r.Resources[k.Version] == nil {
			r.Resources[k.Version] = map[string]rest.Storage{}
		}
		plural := store.DefaultQualifiedResource.Resource
		r.Resources[k.Version][plural] = resource{store, append([]string{"svcat"}, k.rules.categories...)}
		r.Resources[k.Version][plural+"/status"] = newStatusResource(store, strategy)
	}
	return r, nil
}

func newStore(scheme *runtime.Scheme, strategy strategy, etcd Storage) (*genericregistry.Store, error) {
	k := strategy.kind
	constructor := func(name string) func() runtime.Object {
		goType := scheme.KnownTypes(k.GroupVersion())[name]
		return func() runtime.Object { return reflect.New(goType).Interface().(runtime.Object) }
	}
	plural, singular := meta.UnsafeGuessKindToResource(k.GroupVersionKind)
	store := &genericregistry.Store{
		NewFunc:                   constructor(k.Kind),
		NewListFunc:               constructor(k.Kind + "List"),
		DefaultQualifiedResource:  plural.GroupResource(),
		SingularQualifiedResource: singular.GroupResource(),
		PredicateFunc:             predicate,
		CreateStrategy:            strategy,
		UpdateStrategy:            strategy,
		DeleteStrategy:            strategy,
		ResetFieldsStrategy:       strategy,
		Decorator:                 strategy.summarize,
		TableConvertor:            table(k.rules.columns),
	}
	store.BeginCreate = claimExternalID(store, k.Kind)
	return store, store.CompleteWithOptions(&generic.StoreOptions{
		AttrFunc: attributes,
		RESTOptions: generic.RESTOptions{
			StorageConfig:           etcd.ForResource(plural.GroupResource()),
			Decorator:               etcd.Open,
			ResourcePrefix:          plural.Resource,
			EnableGarbageCollection: true,
			DeleteCollectionWorkers: 4,
		},
	})
}

// resource is a kind's main endpoint.
type resource struct {
	*genericregistry.Store
	categories []string
}

func (r resource) Categories() []string { return r.categories }
