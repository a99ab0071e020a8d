// Package kube connects the CLI and the servers to a Kubernetes API server.
package kube

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/tsbup/tsbup/internal/version"
)

const kindPrefix = "kind-"

// KindContext returns the name of a cluster's context in a kubeconfig, as kind writes it.
func KindContext(cluster string) string { return kindPrefix + cluster }

// KindCluster is the inverse of [KindContext].
func KindCluster(context string) (cluster string, ok bool) {
	return strings.CutPrefix(context, kindPrefix)
}

// Tune returns a copy of config that identifies tsbup and has no client-side
// rate limit: the API server's own flow control is the better judge.
func Tune(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.UserAgent = "tsbup/" + version.String()
	return config
}

// Connect is how a server reaches its cluster: by the kubeconfig file if one
// is given, else as the pod's service account. It returns once the API server answers.
func Connect(ctx context.Context, kubeconfig string) (*rest.Config, error) {
	config, err := load(kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("load cluster credentials: %w", err)
	}
	config = Tune(config)
	config.DisableCompression = true // Inside a cluster it only costs CPU, and for a watch at every event.
	if err := awaitServer(ctx, config); err != nil {
		return nil, fmt.Errorf("wait for the API server at %s: %w", config.Host, err)
	}
	return config, nil
}

func load(kubeconfig string) (*rest.Config, error) {
	if kubeconfig == "" {
		return rest.InClusterConfig()
	}
	return clientcmd.BuildConfigFromFlags("", kubeconfig)
}

// awaitServer makes the connection that the process's clients then share. It does
// not wait for one attempt to end before the next: while a cluster starts, a
// connection may be led to nowhere and hang, when the next one would work.
func awaitServer(ctx context.Context, config *rest.Config) error {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	// client-go shares a transport only for as long as some client holds it.
	context.AfterFunc(ctx, func() { runtime.KeepAlive(client) })

	attempts, answered := context.WithCancel(ctx)
	defer answered()
	logging := rate.Sometimes{Interval: 5 * time.Second}
	wait.Until(func() {
		go func() {
			if err := client.RESTClient().Get().AbsPath("/version").Timeout(10 * time.Second).Do(attempts).Error(); err == nil {
				answered()
			} else if attempts.Err() == nil {
				logging.Do(func() { klog.FromContext(ctx).Info("Waiting for the API server", "err", err) })
			}
		}()
	}, 200*time.Millisecond, attempts.Done())
	return ctx.Err()
}
