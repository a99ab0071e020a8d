package helm

import (
	"context"
	"net/http"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// access is Helm's way into a cluster. Unlike kubectl's, it reads no kubeconfig
// and keeps no cache on disk, so nothing that the user does meanwhile affects it.
type access struct {
	config    *rest.Config
	discovery discovery.CachedDiscoveryInterface
	mapper    meta.RESTMapper
	namespace string
}

func newAccess(ctx context.Context, config *rest.Config, namespace string) (*access, error) {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return boundTransport{next, ctx} })
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(client)
	return &access{config, cached, restmapper.NewDeferredDiscoveryRESTMapper(cached), namespace}, nil
}

func (a *access) ToRESTConfig() (*rest.Config, error)    { return rest.CopyConfig(a.config), nil }
func (a *access) ToRESTMapper() (meta.RESTMapper, error) { return a.mapper, nil }

func (a *access) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return a.discovery, nil
}

func (a *access) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	return clientcmd.NewDefaultClientConfig(api.Config{}, &clientcmd.ConfigOverrides{Context: api.Context{Namespace: a.namespace}})
}

// boundTransport ends every request when ctx ends.
type boundTransport struct {
	next http.RoundTripper
	ctx  context.Context
}

func (t boundTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.next.RoundTrip(request.WithContext(t.ctx))
}
