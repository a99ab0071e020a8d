// Package forward carries connections from this machine to Services in a
// cluster. Unlike kubectl's port-forward, it picks a pod for each connection
// and gives each its own tunnel, so that the loss of one never affects the next.
package forward

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// Target is one port of a Service.
type Target struct {
	Namespace string `json:"namespace"`
	Service   string `json:"service"`
	Port      int32  `json:"port"`
	// Pod, if set, is the host name of the one pod to reach, as a StatefulSet's pods have.
	Pod string `json:"pod,omitempty"`
}

// Host returns the target's name in the DNS of its own namespace.
func (t Target) Host() string {
	if t.Pod != "" {
		return t.Pod + "." + t.Service
	}
	return t.Service
}

func (t Target) String() string { return fmt.Sprintf("%s.%s:%d", t.Host(), t.Namespace, t.Port) }

// Forwarder reaches the Services of one cluster.
type Forwarder struct {
	// OnError, if set, is told why a connection could not be made. It may be called concurrently.
	OnError func(Target, error)

	config *rest.Config
	api    kubernetes.Interface
}

// New returns a forwarder to the cluster at config.
func New(config *rest.Config) (*Forwarder, error) {
	api, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Forwarder{config: config, api: api}, nil
}

// Listen opens a port on loopback, the only address that forwards use. Port 0 picks a free one.
func Listen(port int) (*net.TCPListener, error) {
	return net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
}

// serve relays each connection to listener on to target. When draining ends it takes
// no new ones, and returns once the others are over. When ctx ends it cuts them.
func (f *Forwarder) serve(ctx, draining context.Context, listener *net.TCPListener, target Target) error {
	var connections sync.WaitGroup
	defer connections.Wait()
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	defer context.AfterFunc(draining, func() { _ = listener.SetDeadline(time.Now()) })()

	var last net.Conn
	for {
		conn, err := listener.Accept()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// Clients that have come and gone may still be in the backlog. It is
			// a queue, so they are all ahead of a connection that is made now.
			_ = listener.SetDeadline(time.Time{})
			if last, err = new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String()); err == nil {
				defer last.Close()
				continue
			}
		}
		if err != nil {
			return err
		}
		if last != nil && conn.RemoteAddr().String() == last.LocalAddr().String() {
			return conn.Close()
		}
		connections.Go(func() { f.report(ctx, target, f.relay(ctx, draining, conn, target)) })
	}
}

func (f *Forwarder) report(ctx context.Context, target Target, err error) {
	if err != nil && ctx.Err() == nil && f.OnError != nil {
		f.OnError(target, err)
	}
}
