package proxy

import (
	"context"
	"net"
	"net/netip"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

// lookupInterval is how long the rules can lag behind the node's address. The relay serves meanwhile.
const lookupInterval = 2 * time.Second

// Sysctls returns what forwarding in the kernel needs, besides NET_ADMIN. Each holds for the container's network namespace alone.
func Sysctls() map[string]string {
	return map[string]string{
		"net.ipv4.ip_forward": "1",
		// Packets leave by the interface that they came in by, which is no mistake of their sender's.
		"net.ipv4.conf.all.send_redirects":     "0",
		"net.ipv4.conf.default.send_redirects": "0",
		// A SYN with no answer is forgotten by the time that it is repeated, so that the relay can have it.
		"net.netfilter.nf_conntrack_tcp_timeout_syn_sent": "1",
		// A reply may come long after a half-close. This is kube-proxy's value.
		"net.netfilter.nf_conntrack_tcp_timeout_close_wait": "3600",
		// A packet outside the window would go untranslated, and be answered with a reset.
		"net.netfilter.nf_conntrack_tcp_be_liberal": "1",
	}
}

// forwardInKernel has the kernel forward TCP ports to node, which saves each packet a trip through this process.
// It returns once the rules are in place, and keeps them at the node's address until ctx ends.
func forwardInKernel(ctx context.Context, node string, ports []uint16) error {
	table, err := newNAT()
	if err != nil {
		return err
	}
	var current netip.Addr
	follow := func(ctx context.Context) {
		address := lookUpIPv4(ctx, node)
		if address == current {
			return
		}
		if err := table.lead(address, ports); err != nil {
			klog.ErrorS(err, "Could not forward in the kernel", "node", address)
			return
		}
		current = address
	}
	follow(ctx)
	go wait.UntilWithContext(ctx, follow, lookupInterval)
	return nil
}

// lookUpIPv4 returns the zero address for a node that is down, whose last one may be given to another container.
func lookUpIPv4(ctx context.Context, node string) netip.Addr {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", node)
	if err != nil {
		return netip.Addr{}
	}
	return addresses[0].Unmap()
}
