// Package proxy is the server in a cluster's proxy container. The engine publishes
// that container's ports, and it passes each on to the same port of a node: by
// the kernel where it can, and otherwise by a relay.
package proxy

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/klog/v2"
)

// Ready is the line that the server prints once all its ports listen.
const Ready = "all ports are listening"

// Run serves ports, each given as NUMBER/tcp or NUMBER/udp, until ctx ends. The
// node is looked up for each connection, since a restart may change its address.
// With inKernel it changes the rules of its network namespace, which has to be its own and have [Sysctls].
func Run(ctx context.Context, out io.Writer, node string, ports []string, inKernel bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	var tcpPorts []uint16
	for _, port := range ports {
		number, protocol, _ := strings.Cut(port, "/")
		upstream := net.JoinHostPort(node, number)
		if protocol == "udp" {
			conn, err := net.ListenPacket(protocol, ":"+number)
			if err != nil {
				return err
			}
			group.Go(func() error { return serveUDP(ctx, conn, upstream) })
			continue
		}
		listener, err := net.Listen(protocol, ":"+number)
		if err != nil {
			return err
		}
		group.Go(func() error { return serveTCP(ctx, listener, upstream) })
		tcpPorts = append(tcpPorts, listener.Addr().(*net.TCPAddr).AddrPort().Port())
	}
	if inKernel {
		if err := forwardInKernel(ctx, node, tcpPorts); err != nil {
			klog.ErrorS(err, "The kernel cannot forward, so every connection is relayed")
		}
	}
	fmt.Fprintln(out, Ready)
	return group.Wait()
}
