package forward

import (
	"context"
	"fmt"
	"net"
	"sync"
)

// Set is a group of forwards that end together. It is not for concurrent use.
type Set struct {
	forwarder *Forwarder
	ctx       context.Context
	cancel    context.CancelFunc
	draining  context.Context
	drain     context.CancelFunc
	serving   sync.WaitGroup
	ports     map[Target]int
}

// NewSet returns an empty set whose forwards last until ctx ends or it is closed.
func (f *Forwarder) NewSet(ctx context.Context) *Set {
	ctx, cancel := context.WithCancel(ctx)
	draining, drain := context.WithCancel(context.WithoutCancel(ctx))
	return &Set{forwarder: f, ctx: ctx, cancel: cancel, draining: draining, drain: drain, ports: map[Target]int{}}
}

// Add starts to forward a local port to target. Port 0 picks a free one.
func (s *Set) Add(target Target, port int) error {
	listener, err := Listen(port)
	if err != nil {
		return fmt.Errorf("forward to %s: %w", target, err)
	}
	s.ports[target] = listener.Addr().(*net.TCPAddr).Port
	s.serving.Go(func() { s.forwarder.report(s.ctx, target, s.forwarder.serve(s.ctx, s.draining, listener, target)) })
	return nil
}

// Port returns the local port that leads to target, or 0 if none does.
func (s *Set) Port(target Target) int { return s.ports[target] }

// Drain delivers all that the clients have sent, and then closes the set. If ctx
// ends first, it cuts the connections that are left and returns ctx's error.
func (s *Set) Drain(ctx context.Context) error {
	stop := context.AfterFunc(ctx, s.cancel)
	defer s.Close()
	s.drain()
	s.serving.Wait()
	if stop() {
		return nil
	}
	return ctx.Err()
}

// Close ends the forwards and the connections through them.
func (s *Set) Close() {
	s.cancel()
	s.serving.Wait()
}
