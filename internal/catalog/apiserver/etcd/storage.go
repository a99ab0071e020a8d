package etcd

import (
	"go.etcd.io/etcd/client/v3/kubernetes"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/etcd3"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/apiserver/pkg/storage/value/encrypt/identity"
	"k8s.io/client-go/tools/cache"
)

// Storage is [generic.UndecoratedStorage] with function calls in place of a gRPC connection
// for each kind. It stores the same keys and values. Call stop before [Server.Stop].
func (s *Server) Storage() (open generic.StorageDecorator, stop func()) {
	client := &kubernetes.Client{Client: v3client.New(s.etcd.Server)}
	client.Kubernetes = client
	compactor := etcd3.StartCompactorPerEndpoint(client.Client, storagebackend.DefaultCompactInterval)

	open = func(config *storagebackend.ConfigForResource, resourcePrefix string, _ func(runtime.Object) (string, error),
		newObject, newList func() runtime.Object, _ storage.AttrFunc, _ storage.IndexerFuncs, _ *cache.Indexers,
	) (storage.Interface, factory.DestroyFunc, error) {
		versioner := storage.APIObjectVersioner{}
		store, err := etcd3.New(client, compactor, config.Codec, newObject, newList, config.Prefix, resourcePrefix, config.GroupResource,
			identity.NewEncryptCheckTransformer(), config.LeaseManagerConfig, etcd3.NewDefaultDecoder(config.Codec, versioner), versioner)
		if err != nil {
			return nil, nil, err
		}
		return store, store.Close, nil
	}
	return open, func() {
		compactor.Stop()
		_ = client.Close() // It has no connection, and only reports that its context has ended.
	}
}
