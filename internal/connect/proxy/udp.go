package proxy

import (
	"context"
	"net"
	"sync"
	"time"

	"k8s.io/klog/v2"
)

const (
	maxDatagram = 1 << 16
	// flowTimeout is how long after its last datagram a client can still be answered.
	flowTimeout = 90 * time.Second
)

// serveUDP gives each client a socket of its own to upstream, by which the replies find their way back.
func serveUDP(ctx context.Context, listener net.PacketConn, upstream string) error {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var flows sync.Map // By the client's address.
	for buffer := make([]byte, maxDatagram); ; {
		n, client, err := listener.ReadFrom(buffer)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		known, _ := flows.Load(client.String())
		server, ok := known.(net.Conn)
		if !ok {
			if server, err = dialUDP(ctx, upstream); err != nil {
				klog.ErrorS(err, "Dropped a datagram", "upstream", upstream)
				continue
			}
			flows.Store(client.String(), server)
			go func() {
				defer server.Close()
				defer flows.Delete(client.String())
				relayReplies(listener, client, server)
			}()
		}
		_ = server.SetReadDeadline(time.Now().Add(flowTimeout))
		_, _ = server.Write(buffer[:n]) // A datagram may be lost.
	}
}

// dialUDP prefers IPv4. A node has an IPv6 address even where its cluster has none, and no handshake would show that.
func dialUDP(ctx context.Context, upstream string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	if conn, err := dialer.DialContext(ctx, "udp4", upstream); err == nil {
		return conn, nil
	}
	return dialer.DialContext(ctx, "udp6", upstream)
}

func relayReplies(listener net.PacketConn, client net.Addr, server net.Conn) {
	for buffer := make([]byte, maxDatagram); ; {
		n, err := server.Read(buffer)
		if err != nil {
			return
		}
		_ = server.SetReadDeadline(time.Now().Add(flowTimeout))
		_, _ = listener.WriteTo(buffer[:n], client)
	}
}
