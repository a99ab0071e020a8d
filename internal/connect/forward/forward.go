// Package forward carries connections from this machine to Services in a
// cluster. Unlike kubectl's port-forward, it picks a pod for each connection
// and gives each its own tunnel, so that the loss of one never affects the next.
package forward

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

// Target is one port of a Service.
type Target struct {
	Namespace string `json:"namespace"`
	Service   string `json:"service"`
	Port      int32  `json:"port"`
}

func (t Target) String() string { return fmt.Sprintf("%s.%s:%d", t.Service, t.Namespace, t.Port) }

// Forwarder reaches the Services of one cluster.
type Forwarder struct {
	// OnError, if set, is told why a connection could not be made. It may be called concurrently.
	OnError func(Target, error)

	config *rest.Config
	core   corev1client.CoreV1Interface
}

// New returns a forwarder to the cluster at config.
func New(config *rest.Config) (*Forwarder, error) {
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Forwarder{config: config, core: core}, nil
}

// Listen opens a port on loopback, the only address that forwards use. Port 0 picks a free one.
func Listen(port int) (net.Listener, error) {
	return net.Listen("tcp", netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), uint16(port)).String())
}

// Serve carries each connection to listener on to target. It closes them, and
// the listener, when ctx ends.
func (f *Forwarder) Serve(ctx context.Context, listener net.Listener, target Target) error {
	var connections sync.WaitGroup
	defer connections.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })

	for {
		conn, err := listener.Accept()
		if ctx.Err() != nil || errors.Is(err, net.ErrClosed) {
			if conn != nil {
				conn.Close()
			}
			return nil
		}
		if err != nil {
			return err
		}
		connections.Go(func() { f.report(ctx, target, f.relay(ctx, conn, target)) })
	}
}

func (f *Forwarder) report(ctx context.Context, target Target, err error) {
	if err != nil && ctx.Err() == nil && f.OnError != nil {
		f.OnError(target, err)
	}
}

func (f *Forwarder) relay(ctx context.Context, local net.Conn, target Target) error {
	defer local.Close()
	remote, err := f.dial(ctx, target)
	if err != nil {
		return err
	}
	defer remote.Close()
	defer context.AfterFunc(ctx, func() {
		local.Close()
		remote.Close()
	})()

	go func() {
		if _, err := io.Copy(remote, local); err != nil {
			remote.Close() // The client reset its connection, and will read no answer.
			return
		}
		remote.CloseWrite()
	}()
	_, _ = io.Copy(local, remote) // Either side may end a connection as it likes.
	return nil
}
