package node

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/tsbup/tsbup/internal/cluster/engine"
)

// kindnetd overwrites our file with its own. With the same network name and
// address store, it does not hand out again the addresses that pods already have.
const (
	kindnetConfigFile   = "/etc/cni/net.d/10-kindnet.conflist"
	kindnetName         = "kindnet"
	kindnetAddressStore = "/run/cni-ipam-state"
)

var (
	//go:embed scripts/pod-network.sh
	podNetworkScript string
	//go:embed scripts/refuse-absent-pods.sh
	refuseAbsentPodsScript string
)

// RefuseAbsentPods is for nodes that have just resumed. kube-apiserver dials each aggregated
// API at the address that its pod had, and is not ready until those calls have ended.
func (c *Cluster) RefuseAbsentPods(ctx context.Context) error {
	return c.shellInAll(ctx, refuseAbsentPodsScript, kindnetConfigFile)
}

// Kindnet does at once what kind's network daemon does only ten seconds after its own start.
type Kindnet struct {
	cluster *Cluster
	mtu     int
}

// Kindnet returns nil if the node image has another pod network.
func (c *Cluster) Kindnet(ctx context.Context) (*Kindnet, error) {
	out, err := c.Shell(ctx, c.ControlPlane(), `if grep -qs kindnetd /kind/manifests/default-cni.yaml; then cat /sys/class/net/eth0/mtu; fi`)
	if err != nil || len(out) == 0 {
		return nil, err
	}
	mtu, err := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil {
		return nil, fmt.Errorf("read the MTU of node %s: %w", c.ControlPlane(), err)
	}
	return &Kindnet{c, mtu}, nil
}

// Connect gives each of the nodes in podCIDRs its CNI configuration, and routes to the others' pods.
func (k *Kindnet) Connect(ctx context.Context, podCIDRs map[string][]netip.Prefix) error {
	return each(ctx, slices.Collect(maps.Keys(podCIDRs)), func(ctx context.Context, node string) error {
		config, err := json.Marshal(k.config(podCIDRs[node]))
		if err != nil {
			return err
		}
		args := []string{kindnetConfigFile, string(config)}
		for _, peer := range k.cluster.containers {
			for _, cidr := range podCIDRs[peer.Name] {
				if gateway := addressFor(peer, cidr); peer.Name != node && gateway != "" {
					args = append(args, cidr.String(), gateway)
				}
			}
		}
		_, err = k.cluster.Shell(ctx, node, podNetworkScript, args...)
		return err
	})
}

// addressFor returns a node's address in the family of cidr. It asks the engine, since after a
// restart the API may have the old one. A node in several networks is left to kindnetd.
func addressFor(n engine.Container, cidr netip.Prefix) string {
	networks := slices.Collect(maps.Values(n.NetworkSettings.Networks))
	switch {
	case len(networks) != 1:
		return ""
	case cidr.Addr().Is4():
		return networks[0].IPAddress
	}
	return networks[0].GlobalIPv6Address
}

// The part of CNI's configuration format that kindnet uses.
type (
	cniConfig struct {
		Version string      `json:"cniVersion"`
		Name    string      `json:"name"`
		Plugins []cniPlugin `json:"plugins"`
	}
	cniPlugin struct {
		Type         string          `json:"type"`
		MTU          int             `json:"mtu,omitempty"`
		IPAM         cniIPAM         `json:"ipam,omitzero"`
		Capabilities map[string]bool `json:"capabilities,omitempty"`
	}
	cniIPAM struct {
		Type    string       `json:"type"`
		DataDir string       `json:"dataDir"`
		Ranges  [][]cniRange `json:"ranges"`
		Routes  []cniRoute   `json:"routes"`
	}
	cniRange struct {
		Subnet netip.Prefix `json:"subnet"`
	}
	cniRoute struct {
		Destination string `json:"dst"`
	}
)

func (k *Kindnet) config(podCIDRs []netip.Prefix) cniConfig {
	ipam := cniIPAM{Type: "host-local", DataDir: kindnetAddressStore}
	for _, cidr := range podCIDRs {
		everywhere := "::/0"
		if cidr.Addr().Is4() {
			everywhere = "0.0.0.0/0"
		}
		ipam.Ranges = append(ipam.Ranges, []cniRange{{cidr}})
		ipam.Routes = append(ipam.Routes, cniRoute{everywhere})
	}
	return cniConfig{Version: "0.3.1", Name: kindnetName, Plugins: []cniPlugin{
		{Type: "ptp", MTU: k.mtu, IPAM: ipam},
		{Type: "portmap", Capabilities: map[string]bool{"portMappings": true}},
	}}
}
