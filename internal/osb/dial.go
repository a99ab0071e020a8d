package osb

import (
	"context"
	"net"
	"time"
)

const (
	dialTimeout = 5 * time.Second
	redialEvery = 250 * time.Millisecond
)

// dial starts a new attempt at short intervals, and returns the first outcome.
//
// In a cluster that is still starting, a DNS query or a SYN sent before
// kube-proxy has written its rules is lost for good, while the next one works.
// A short time-out would cure that too, but shut out distant brokers.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()

	type outcome struct {
		conn net.Conn
		err  error
	}
	first, decided := make(chan outcome), make(chan struct{})
	defer close(decided)
	attempt := func() {
		// A shared resolver would join the lookup that is already stuck.
		dialer := net.Dialer{Resolver: &net.Resolver{}}
		conn, err := dialer.DialContext(ctx, network, address)
		select {
		case first <- outcome{conn, err}:
		case <-decided:
			if err == nil {
				conn.Close()
			}
		}
	}

	ticker := time.NewTicker(redialEvery)
	defer ticker.Stop()
	for {
		go attempt()
		select {
		case o := <-first:
			return o.conn, o.err
		case <-ticker.C:
		}
	}
}
