package proxy

import (
	"context"
	"io"
	"net"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

const (
	// holdTimeout is how long a connection is held while its Service has no ready pod.
	holdTimeout   = time.Minute
	retryInterval = 50 * time.Millisecond
	// dialTimeout ends an attempt that met a pod or a node on its way out, and would never be answered.
	dialTimeout = 2 * time.Second
	// lingerTimeout is how long a server can go on answering a client that has gone.
	lingerTimeout = 2 * time.Second
)

func serveTCP(ctx context.Context, listener net.Listener, upstream string) error {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	for {
		client, err := listener.Accept()
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		go func() {
			defer client.Close()
			server, err := dial(ctx, upstream)
			if err != nil {
				klog.ErrorS(err, "Dropped a connection", "upstream", upstream)
				return
			}
			defer server.Close()
			relay(client.(*net.TCPConn), server.(*net.TCPConn))
		}()
	}
}

// dial waits for upstream, which refuses connections while its pod restarts.
func dial(ctx context.Context, upstream string) (conn net.Conn, err error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	_ = wait.PollUntilContextTimeout(ctx, retryInterval, holdTimeout, true, func(ctx context.Context) (bool, error) {
		conn, err = dialer.DialContext(ctx, "tcp", upstream)
		return err == nil, nil
	})
	return conn, err
}

// relay copies both ways until both have ended, and passes on the end of each by itself.
func relay(client, server *net.TCPConn) {
	var requests sync.WaitGroup
	defer requests.Wait()
	requests.Go(func() {
		_, _ = io.Copy(server, client) // Either side may end a connection as it likes.
		_ = server.CloseWrite()
	})
	_, err := io.Copy(client, server)
	_ = client.CloseWrite()
	if err != nil {
		// A close with replies unread would be a reset, and lose the requests that are still on their way.
		_ = server.SetDeadline(time.Now().Add(lingerTimeout))
		_, _ = io.Copy(io.Discard, server)
	}
}
