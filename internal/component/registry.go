package component

import (
	"context"
	"fmt"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/steps"
)

const (
	registryName = "registry"
	registryPort = 5000
	// registryHostPort is that of kind's guide. macOS has AirPlay on 5000.
	registryHostPort = 5001
)

// KEP-1755 has tools such as Tilt and Skaffold look for a cluster's registry in this ConfigMap.
const (
	hostingName = "local-registry-hosting"
	hostingKey  = "localRegistryHosting.v1"
)

type registryHosting struct {
	Host                     string `json:"host"`
	HostFromContainerRuntime string `json:"hostFromContainerRuntime"`
	HostFromClusterNetwork   string `json:"hostFromClusterNetwork"`
	Help                     string `json:"help"`
}

func registry() Component {
	return Component{
		Name: registryName, values: func(s Settings) any { return placement(s) }, upstream: true,
		vacant: hostingVacant, running: deployed(registryName), postDelete: withdrawRegistry,
		ports: registryPorts, mirrors: announceRegistry,
		addresses: func(_ context.Context, _ *Cluster, open []ports.Port) ([]Address, error) {
			return []Address{{Component: registryName, Name: registryName, URL: registryHost(open[0])}}, nil
		},
	}
}

func registryPorts(s Settings) ([]ports.Port, error) {
	var values struct{ HostPort int }
	err := registry().readValues(s, &values)
	return []ports.Port{hostPort(registryName, registryPort, values.HostPort, registryHostPort)}, err
}

// registryHost is what images are named by. Docker pushes to localhost without TLS.
func registryHost(open ports.Port) string { return "localhost:" + strconv.Itoa(open.HostPort) }

// announceRegistry sends the nodes to the Service's address: to them localhost is another machine, and they lack the cluster's DNS.
func announceRegistry(ctx context.Context, c *Cluster, open []ports.Port) ([]string, error) {
	var service corev1.Service
	if err := c.Client.Get(ctx, client.ObjectKey{Namespace: registryName, Name: registryName}, &service); err != nil {
		return nil, err
	}
	host, port := registryHost(open[0]), strconv.Itoa(registryPort)
	hosting, err := yaml.Marshal(registryHosting{
		Host: host, HostFromContainerRuntime: host,
		HostFromClusterNetwork: net.JoinHostPort(serviceHosts(registryName, registryName)[0], port),
		Help:                   "https://github.com/tsbup/tsbup/blob/main/docs/components.md#registry",
	})
	if err != nil {
		return nil, err
	}
	mirror := "=http://" + net.JoinHostPort(service.Spec.ClusterIP, port)
	announcement := corev1ac.ConfigMap(hostingName, metav1.NamespacePublic).WithLabels(managed()).WithData(map[string]string{hostingKey: string(hosting)})
	return []string{host + mirror, open[0].DialAddress() + mirror}, c.apply(ctx, announcement)
}

func hostingConfigMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespacePublic, Name: hostingName}}
}

func hostingVacant(ctx context.Context, c *Cluster, _ Settings) error {
	if owner, err := c.ownerOf(ctx, hostingConfigMap()); owner != another {
		return err
	}
	return failure.Hint(fmt.Errorf("the cluster already announces a registry, in the ConfigMap %s/%s", metav1.NamespacePublic, hostingName),
		"delete that ConfigMap, or add --disable %s", registryName)
}

func withdrawRegistry(ctx context.Context, c *Cluster, _ Settings, _ steps.Reporter) error {
	if owner, err := c.ownerOf(ctx, hostingConfigMap()); owner != tsbup {
		return err
	}
	return c.delete(ctx, hostingConfigMap())
}
