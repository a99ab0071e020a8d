// Package kube connects the CLI and the servers to a Kubernetes API server.
package kube

import (
	"context"
	"fmt"
	"net"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/tsbup/tsbup/internal/version"
)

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

// awaitServer dials afresh at short intervals. A connection attempted before
// kube-proxy has written its rules never recovers, while the next one works.
func awaitServer(ctx context.Context, config *rest.Config) error {
	probe := rest.CopyConfig(config)
	probe.Dial = (&net.Dialer{Timeout: 250 * time.Millisecond}).DialContext
	client, err := discovery.NewDiscoveryClientForConfig(probe)
	if err != nil {
		return err
	}
	var logged time.Time
	return wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		err := client.RESTClient().Get().AbsPath("/version").Timeout(10 * time.Second).Do(ctx).Error()
		if err != nil && time.Since(logged) > 5*time.Second {
			klog.FromContext(ctx).Info("Waiting for the API server", "err", err)
			logged = time.Now()
		}
		return err == nil, nil
	})
}
