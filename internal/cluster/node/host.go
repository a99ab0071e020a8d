package node

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/failure"
)

// HostAddress returns the address or name at which the nodes and their pods reach this machine.
func (c *Cluster) HostAddress(ctx context.Context) (string, error) {
	if remote := c.engine.RemoteHost(); remote != "" {
		return "", fmt.Errorf("the cluster runs on %s, which has no known way back to this machine", remote)
	}
	own, err := net.InterfaceAddrs()
	if err != nil {
		return "", err
	}
	for _, network := range c.containers[0].NetworkSettings.Networks {
		if slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), network.Gateway+"/") }) {
			return network.Gateway, nil
		}
	}
	// The gateway is in a virtual machine, or in a rootless engine's namespace.
	if c.engine.Command == "podman" {
		return c.resolveForPods(ctx, "host.containers.internal")
	}
	return c.resolveForPods(ctx, "host.docker.internal")
}

// resolveForPods keeps a name that the node's DNS server knows, since pods ask that server too and a certificate
// may have the name. For one that is only in the node's hosts file, which pods do not read, it returns the address.
func (c *Cluster) resolveForPods(ctx context.Context, name string) (string, error) {
	out, err := c.Shell(ctx, c.ControlPlane(), `getent -s dns ahostsv4 "$1" || true; printf '\0'; getent -s files ahostsv4 "$1" || true`, name)
	if err != nil {
		return "", err
	}
	fromDNS, fromFile, _ := strings.Cut(string(out), "\x00")
	if firstAddress(fromDNS) != "" {
		return name, nil
	}
	if address := firstAddress(fromFile); address != "" {
		return address, nil
	}
	return "", failure.Hint(fmt.Errorf("the nodes have no address for this machine: the engine does not define %s, as a rootless one may not", name),
		"give a URL that pods can reach, such as one with this machine's address on its network, and listen on that address")
}

// firstAddress reads getent's output. Loopback would lead a pod to itself.
func firstAddress(out string) string {
	if fields := strings.Fields(out); len(fields) > 0 && !engine.IsLoopback(fields[0]) {
		return fields[0]
	}
	return ""
}
