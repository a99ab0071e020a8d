package component

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kubectl/pkg/util/podutils"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube/ready"
)

const metricsServerName = "metrics-server"

var metricsAPI = schema.GroupVersion{Group: "metrics.k8s.io", Version: "v1beta1"}

func metricsServer() Component {
	return Component{
		Name: metricsServerName, values: metricsServerValues, upstream: true,
		service: metricsServerName, apiServices: []string{metricsAPI.Version + "." + metricsAPI.Group},
		running: deployed(metricsServerName),
		usable: func(c *Cluster) []ready.Check {
			return []ready.Check{c.serves(metricsAPI, "nodes", "pods"), {Run: func(ctx context.Context) error {
				_, err := c.measured(ctx, "nodes")
				return err
			}}}
		},
		caughtUp: func(c *Cluster, namespace string) ready.Check {
			return ready.Check{Watch: []client.ObjectList{&corev1.PodList{}}, Namespace: namespace, Run: func(ctx context.Context) error {
				return c.podsMeasured(ctx, namespace)
			}}
		},
	}
}

func metricsServerValues(s Settings) any {
	return struct {
		placementValues
		VerifyKubelets bool `json:"verifyKubelets"`
	}{placement(s), s.ControlPlane == ""}
}

// podsMeasured is what kubectl top needs, which fails in a namespace whose pods are all too new for two readings.
func (c *Cluster) podsMeasured(ctx context.Context, namespace string) error {
	measured, err := c.measured(ctx, "namespaces", namespace, "pods")
	if err != nil {
		return err
	}
	var pods corev1.PodList
	if err := c.Client.List(ctx, &pods, client.InNamespace(namespace)); err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if podutils.IsPodReady(&pod) && pod.DeletionTimestamp == nil && !slices.Contains(measured, pod.Name) {
			return fmt.Errorf("pod %s has no metrics yet", pod.Name)
		}
	}
	return nil
}

// measured returns the names in a list of the metrics API.
func (c *Cluster) measured(ctx context.Context, list ...string) ([]string, error) {
	data, err := c.Discovery.RESTClient().Get().AbsPath("/apis", metricsAPI.String(), path.Join(list...)).
		SetHeader("Accept", runtime.ContentTypeJSON).MaxRetries(0).DoRaw(ctx)
	var metrics metav1.PartialObjectMetadataList
	if err == nil {
		err = json.Unmarshal(data, &metrics)
	}
	if err != nil {
		return nil, fmt.Errorf("read metrics: %w", err)
	}
	var names []string
	for _, item := range metrics.Items {
		names = append(names, item.Name)
	}
	return names, nil
}
