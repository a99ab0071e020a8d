// Package engine talks to the container engine, Docker or Podman, through the Docker API.
package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/cli/cli/connhelper/commandconn"
	"github.com/docker/docker/api/types/system"
	"github.com/docker/docker/client"

	"github.com/tsbup/tsbup/internal/failure"
)

const (
	// pingTimeout is how long an engine may take to show that it is alive.
	pingTimeout = 5 * time.Second
	// queryTimeout bounds the requests that only read the engine's own state.
	queryTimeout = 20 * time.Second
)

// Engine is a connection to an engine that has answered.
type Engine struct {
	Endpoint
	api *client.Client
}

// Connect finds the engine that the user's docker or podman command talks to.
func Connect(ctx context.Context) (*Engine, error) {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()

	endpoint, err := findEndpoint(ctx)
	if err != nil {
		return nil, err
	}
	api, err := client.NewClientWithOpts(endpoint.clientOptions()...)
	if err != nil {
		return nil, failure.Hint(failure.Usagef("use the engine at %s: %w", endpoint, err), "an engine's address looks like unix:///var/run/docker.sock")
	}
	ping, err := api.Ping(ctx)
	if err != nil {
		return nil, errors.Join(endpoint.explain(err), api.Close())
	}
	api.NegotiateAPIVersionPing(ping)
	return &Engine{endpoint, api}, nil
}

// Close releases the connection.
func (e *Engine) Close() error { return e.api.Close() }

// Info returns the engine's description of itself and its machine.
func (e *Engine) Info(ctx context.Context) (system.Info, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	info, err := e.api.Info(ctx)
	return info, e.explain(err)
}

func (e Endpoint) clientOptions() []client.Opt {
	switch scheme, _, _ := strings.Cut(e.Host, "://"); {
	case scheme == "unix" || scheme == "npipe":
		return []client.Opt{client.WithHost(e.Host)}
	case scheme != "ssh" && e.Source == client.EnvOverrideHost:
		return []client.Opt{client.WithTLSClientConfigFromEnv(), client.WithHost(e.Host)}
	}
	// The command knows the keys and certificates for the rest, and can lend its connection.
	return []client.Opt{
		client.WithHost("http://" + client.DummyHost),
		client.WithDialContext(func(ctx context.Context, _, _ string) (net.Conn, error) {
			return commandconn.New(ctx, e.Command, "system", "dial-stdio")
		}),
	}
}

// explain turns the failure of a simple request into its cause and remedy.
func (e Endpoint) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, os.ErrPermission) || cerrdefs.IsPermissionDenied(err) || cerrdefs.IsUnauthorized(err):
		return failure.Hint(fmt.Errorf("the engine at %s refuses this user", e),
			"join its group (sudo usermod -aG docker $USER) and log in again, or use a rootless engine")
	case errors.Is(err, context.DeadlineExceeded):
		return failure.Hint(fmt.Errorf("the engine at %s does not answer", e), "restart it, and check it with: %s info", e.Command)
	case !client.IsErrConnectionFailed(err):
		return failure.Hint(fmt.Errorf("the engine at %s: %w", e, err), "check it with: %s info", e.Command)
	case strings.Contains(err.Error(), "Cannot connect"):
		err = fmt.Errorf("no engine is running at %s", e)
	default:
		err = fmt.Errorf("connect to the engine at %s: %w", e, err)
	}
	if e.Command == "podman" {
		return failure.Hint(err, "start it: podman machine start, or on Linux: systemctl --user enable --now podman.socket")
	}
	return failure.Hint(err, "start Docker Desktop or Colima, or on Linux: sudo systemctl start docker")
}
