package node

import (
	"cmp"
	"context"
	"fmt"
	"net"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/kind/pkg/cluster/constants"

	"github.com/tsbup/tsbup/internal/kube"
)

const (
	adminConfFile = "/etc/kubernetes/admin.conf"
	apiServerPort = "6443/tcp"
)

// Kubeconfig returns the administrator's credentials as kind would write them.
// In a cluster that is being made, it waits until kubeadm has issued them.
func (c *Cluster) Kubeconfig(ctx context.Context) (*api.Config, error) {
	data := c.probes[c.ControlPlane()].adminConf
	if len(data) == 0 {
		var err error
		if data, err = c.Shell(ctx, c.ControlPlane(), `until [[ -s $1 ]]; do sleep 0.1; done; cat "$1"`, adminConfFile); err != nil {
			return nil, fmt.Errorf("read the cluster's credentials: %w", err)
		}
	}
	admin, err := clientcmd.Load(data)
	if err == nil {
		err = api.MinifyConfig(admin)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s in %s: %w", adminConfFile, c.ControlPlane(), err)
	}

	current := admin.Contexts[admin.CurrentContext]
	cluster, name := admin.Clusters[current.Cluster], kube.KindContext(c.Name)
	if err := c.pointAt(cluster); err != nil {
		return nil, err
	}
	return &api.Config{
		Clusters:       map[string]*api.Cluster{name: cluster},
		AuthInfos:      map[string]*api.AuthInfo{name: admin.AuthInfos[current.AuthInfo]},
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, nil
}

// pointAt sets the address at which this machine reaches the API server.
func (c *Cluster) pointAt(cluster *api.Cluster) error {
	front := append(c.withRole(constants.ExternalLoadBalancerNodeRoleValue), c.containers[0])[0]
	published := front.NetworkSettings.Ports[apiServerPort]
	if len(published) == 0 {
		return fmt.Errorf("node %s does not publish the API server's port", front.Name)
	}
	host := published[0].HostIP
	if host == "" || net.ParseIP(host).IsUnspecified() {
		// The certificate cannot know the engine's name, but kind always puts localhost in it.
		host, cluster.TLSServerName = cmp.Or(c.engine.RemoteHost(), "127.0.0.1"), "localhost"
	}
	cluster.Server = "https://" + net.JoinHostPort(host, published[0].HostPort)
	return nil
}
