// Package connect makes a cluster's bound services usable from this machine: it
// forwards their ports, and gives their credentials as variables that point there.
package connect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect/forward"
)

// Options pick the services to connect to: all that are bound in one namespace.
type Options struct {
	Config    *rest.Config
	Namespace string
	// Catalog, if set, is a client for these that has already discovered the API.
	Catalog *services.Client
	// Project names the services that must be bound, and more variables for them.
	Project *config.Environment
	// Copies, if set, are connected to in place of the live services.
	Copies *Copies
	// Warn is told of what goes wrong without stopping the rest. It may be called concurrently.
	Warn func(message string)
}

func (o Options) warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// newSet fails if the user may not forward to the targets.
func (o Options) newSet(ctx context.Context, targets []forward.Target) (*forward.Set, error) {
	forwarder, err := forward.New(o.Config)
	if err != nil {
		return nil, err
	}
	if err := forwarder.CheckAccess(ctx, targets...); err != nil {
		return nil, err
	}
	forwarder.OnError = func(target forward.Target, err error) { o.warnf("forward to %s: %v", target, err) }
	return forwarder.NewSet(context.WithoutCancel(ctx)), nil
}

// Connection is a set of open forwards.
type Connection struct {
	// Variables are the services' credentials, with the forwards' addresses in them.
	Variables map[string]string

	forwards *forward.Set
}

// Open forwards to a free port each bound service and site that has no open one. The
// forwards outlive ctx, so that a program that was interrupted can still use them to clean up.
func Open(ctx context.Context, opts Options) (*Connection, error) {
	state, err := readNamespace(ctx, opts)
	if err != nil {
		return nil, err
	}
	if err := state.checkBound(ctx); err != nil {
		return nil, err
	}
	open := state.openPorts(ctx)
	forwards, err := opts.newSet(ctx, without(state.targets(), open))
	if err != nil {
		return nil, err
	}
	var listenErr error
	variables, err := state.variables(func(target forward.Target) int {
		if open[target] == 0 && forwards.Port(target) == 0 {
			listenErr = cmp.Or(listenErr, forwards.Add(target, 0))
		}
		return cmp.Or(open[target], forwards.Port(target))
	})
	if err := cmp.Or(listenErr, err); err != nil {
		forwards.Close()
		return nil, err
	}
	return &Connection{variables, forwards}, nil
}

// without returns the targets that are not open.
func without(targets []forward.Target, open map[forward.Target]int) []forward.Target {
	return slices.DeleteFunc(targets, func(target forward.Target) bool { return open[target] != 0 })
}

// Drain is [Connection.Close] after all that was written to the forwards has been delivered.
func (c *Connection) Drain(ctx context.Context) error { return c.forwards.Drain(ctx) }

// Close ends the forwards and the connections through them.
func (c *Connection) Close() { c.forwards.Close() }
