package component

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

const dnsDeployment = "coredns"

//go:embed coredns.yaml
var dnsPatch string

// Answers checks that the API server is up and lets us in, which on a new cluster comes a moment later.
func (c *Cluster) Answers() ready.Check {
	return ready.Check{Run: func(ctx context.Context) error {
		for _, path := range []string{"/readyz", "/api/v1/namespaces/" + settingsNamespace} {
			body, err := c.Discovery.RESTClient().Get().AbsPath(path).MaxRetries(0).DoRaw(ctx)
			// The error would quote all of the server's checks, most of which pass.
			if failing := regexp.MustCompile(`(?m)^\[-\](\S+)`).FindSubmatch(body); failing != nil {
				err = fmt.Errorf("its check %s fails", failing[1])
			}
			if err != nil {
				return fmt.Errorf("the API server at %s is not ready: %w", c.Config.Host, err)
			}
		}
		return nil
	}}
}

// Version returns that of Kubernetes, and soon gives up on a server that does not answer.
func (c *Cluster) Version(ctx context.Context) (string, error) {
	var info version.Info
	err := ready.Once(ctx, ready.Check{Run: func(ctx context.Context) error {
		data, err := c.Discovery.RESTClient().Get().AbsPath("/version").MaxRetries(0).DoRaw(ctx)
		return cmp.Or(err, json.Unmarshal(data, &info))
	}})
	if err != nil {
		return "", fmt.Errorf("reach the API server at %s: %w", c.Config.Host, err)
	}
	return info.GitVersion, nil
}

// TuneDNS patches the DNS of a new kind cluster, as soon as kubeadm has made it.
func (c *Cluster) TuneDNS(ctx context.Context, controlPlane string, r steps.Reporter) error {
	patch, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(dnsPatch, "$CONTROL_PLANE", controlPlane)))
	if err != nil {
		return err
	}
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: dnsDeployment}}
	return c.Await(ctx, r, ready.Check{Watch: []client.ObjectList{&appsv1.DeploymentList{}}, Namespace: deployment.Namespace, Run: func(ctx context.Context) error {
		return c.Client.Patch(ctx, deployment, client.RawPatch(types.StrategicMergePatchType, patch))
	}})
}

// Networked checks that the nodes of a kind cluster are ready, and that its DNS
// answers at its Service's address, which reaches dials from each node.
func (c *Cluster) Networked(nodes []string, reaches func(ctx context.Context, address string, port int) error) []ready.Check {
	return []ready.Check{
		c.Workloads.Deployment(metav1.NamespaceSystem, dnsDeployment),
		{Watch: []client.ObjectList{&corev1.NodeList{}}, Run: func(ctx context.Context) error { return c.nodesReady(ctx, nodes) }},
		{Run: func(ctx context.Context) error {
			var service corev1.Service
			if err := c.Client.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "kube-dns"}, &service); err != nil {
				return err
			}
			return reaches(ctx, service.Spec.ClusterIP, 53)
		}},
	}
}

func (c *Cluster) nodesReady(ctx context.Context, names []string) error {
	for _, name := range names {
		var node corev1.Node
		if err := c.Client.Get(ctx, client.ObjectKey{Name: name}, &node); err != nil {
			return err
		}
		for _, condition := range node.Status.Conditions {
			if condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue {
				return fmt.Errorf("node %s is not ready: %s", name, condition.Message)
			}
		}
	}
	return nil
}
