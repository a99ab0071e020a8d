package controller

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/aggregation"
)

// directTimeout bounds a dial to the catalog's API server, and a check of it.
const directTimeout = 2 * time.Second

// directTransport sends the catalog's requests straight to its API server, which saves
// the cluster's the work of passing them on. While that way is not known to work,
// as when DNS is not up yet or a NetworkPolicy is in the way, they go through the cluster.
type directTransport struct {
	cluster http.RoundTripper
	// host is the catalog's API server, with or without a port.
	host string
	// direct is nil until a request has worked, and again after one has failed.
	direct atomic.Pointer[http.Client]
	// broken gets the error each time that direct is given up.
	broken chan error
}

func newDirectTransport(cluster http.RoundTripper, host string) *directTransport {
	return &directTransport{cluster: cluster, host: host, broken: make(chan error, 1)}
}

func (t *directTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	direct := t.direct.Load()
	if direct == nil || !strings.HasPrefix(req.URL.Path, "/apis/"+v1beta1.GroupName+"/") {
		return t.cluster.RoundTrip(req)
	}
	resp, err := sendTo(direct.Transport, t.host, req)
	if err == nil && resp.StatusCode == http.StatusUnauthorized { // The server could not have our token reviewed.
		resp, err = nil, errors.Join(errors.New(resp.Status), resp.Body.Close())
	}
	if err == nil || req.Context().Err() != nil {
		return resp, err
	}
	if t.direct.CompareAndSwap(direct, nil) {
		t.broken <- err
	}
	// A write that did arrive ends in a conflict, or changes nothing.
	return t.cluster.RoundTrip(req)
}

// sendTo sends a copy of req to another host, and leaves the body of req unread.
func sendTo(transport http.RoundTripper, host string, req *http.Request) (_ *http.Response, err error) {
	req = req.Clone(req.Context())
	req.Host, req.URL.Host = host, host
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return transport.RoundTrip(req)
}

// maintain connects, and again after each failure, until ctx ends.
func (t *directTransport) maintain(ctx context.Context, cluster *rest.Config, api client.Reader) {
	log := klog.FromContext(ctx).WithValues("host", t.host)
	backoff := wait.Backoff{Duration: 500 * time.Millisecond, Factor: 1.5, Steps: 20, Cap: 5 * time.Minute}
	for ctx.Err() == nil {
		_ = backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) { // It fails only as ctx ends.
			direct, err := t.connect(ctx, cluster, api)
			if err != nil {
				log.V(1).Info("Calling the catalog's API server through the cluster's", "why", err)
				return false, nil
			}
			defer utilnet.CloseIdleConnectionsFor(direct.Transport)
			t.direct.Store(direct)
			log.Info("Calling the catalog's API server directly")
			select {
			case err := <-t.broken:
				log.Info("A direct call to the catalog's API server failed", "err", err)
			case <-ctx.Done():
			}
			return true, nil
		})
	}
}

// connect returns a client that the server has answered. It trusts the server as the cluster does.
func (t *directTransport) connect(ctx context.Context, cluster *rest.Config, api client.Reader) (*http.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, directTimeout)
	defer cancel()
	var service apiregistrationv1.APIService
	if err := api.Get(ctx, client.ObjectKey{Name: aggregation.Main()}, &service); err != nil {
		return nil, err
	}
	config := rest.CopyConfig(cluster)
	config.Host = (&url.URL{Scheme: "https", Host: t.host}).String()
	config.TLSClientConfig = rest.TLSClientConfig{CAData: service.Spec.CABundle}
	config.Dial = (&net.Dialer{Timeout: directTimeout}).DialContext
	config.Proxy = http.ProxyURL(nil)
	direct, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	server, err := discovery.NewDiscoveryClientForConfigAndClient(config, direct)
	if err != nil {
		return nil, err
	}
	return direct, server.RESTClient().Get().AbsPath("/apis", v1beta1.GroupVersion.String()).Do(ctx).Error()
}
