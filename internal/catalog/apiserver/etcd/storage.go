package etcd

import (
	"context"
	"strconv"
	"sync/atomic"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"google.golang.org/grpc/metadata"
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
	client.Kubernetes, client.Watcher = client, &separateStreams{Watcher: client.Watcher}
	compactor := etcd3.StartCompactorPerEndpoint(client.Client, storagebackend.DefaultCompactInterval)

	open = func(config *storagebackend.ConfigForResource, resourcePrefix string, _ func(runtime.Object) (string, error),
		newObject, newList func() runtime.Object, _ storage.AttrFunc, _ storage.IndexerFuncs, _ *cache.Indexers,
	) (storage.Interface, factory.DestroyFunc, error) {
		versioner := storage.APIObjectVersioner{}
		decoder := etcd3.WithCorruptObjErrorHandlingDecoder(etcd3.NewDefaultDecoder(config.Codec, versioner))
		transformer := etcd3.WithCorruptObjErrorHandlingTransformer(identity.NewEncryptCheckTransformer())
		store, err := etcd3.New(client, compactor, config.Codec, newObject, newList, config.Prefix, resourcePrefix, config.GroupResource,
			transformer, config.LeaseManagerConfig, decoder, versioner)
		if err != nil {
			return nil, nil, err
		}
		return etcd3.NewStoreWithUnsafeCorruptObjectDeletion(store, config.GroupResource), store.Close, nil
	}
	return open, func() {
		compactor.Stop()
		_ = client.Close() // It has no connection, and only reports that its context has ended.
	}
}

// separateStreams gives each watch a stream of its own. A shared one has no buffers
// in place of the network's, and deadlocks when some twenty of its watches end at once.
type separateStreams struct {
	clientv3.Watcher
	count atomic.Int64
}

func (s *separateStreams) Watch(ctx context.Context, key string, options ...clientv3.OpOption) clientv3.WatchChan {
	// Watches share a stream if their metadata is the same.
	ctx = metadata.AppendToOutgoingContext(ctx, "stream", strconv.FormatInt(s.count.Add(1), 10))
	return s.Watcher.Watch(ctx, key, options...)
}
