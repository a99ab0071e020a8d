package node

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/api/types/container"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/failure"
)

const (
	settleInterval = 100 * time.Millisecond
	settleTimeout  = 2 * time.Minute
	// bootLogTimeout is as long as kind waits for the same line.
	bootLogTimeout = 30 * time.Second
	// execGracePeriod is how long the engine may show a node as running in which no command can start.
	execGracePeriod = 15 * time.Second
)

// bootedLine is what kind awaits before it runs anything in a node. On cgroup v2, a
// process that enters earlier lands in the root cgroup, where it keeps the kubelet from starting.
var bootedLine = regexp.MustCompile(`Reached target .*Multi-User System|detected cgroup v1`)

//go:embed scripts/probe.sh
var probeScript string

// probe is all that a start wants to know from inside a node, where each command takes its time.
type probe struct {
	// adminConf is empty unless the node is a control plane of a finished cluster.
	adminConf []byte
	// systemState is systemd's word for what it is doing.
	systemState string
	// certificates are those of Kubernetes on the node, as PEM.
	certificates []byte
}

// transitionError says why a node is between running and not running.
type transitionError struct {
	error
	// gracePeriod, if set, is how long after the start of the wait this still counts as a transition.
	gracePeriod time.Duration
}

func (e transitionError) Unwrap() error { return e.error }

// Settle waits for the nodes that are being removed, stopping or starting.
// After it, each node is gone, stopped, or able to run commands and take images.
func (c *Cluster) Settle(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	return c.settle(ctx)
}

func (c *Cluster) settle(ctx context.Context) error {
	began := time.Now()
	var reason error
	err := wait.PollUntilContextCancel(ctx, settleInterval, true, func(ctx context.Context) (bool, error) {
		if reason != nil {
			if err := c.refresh(ctx); err != nil {
				return false, err
			}
		}
		reason = c.probeAll(ctx)
		var transition transitionError
		if errors.As(reason, &transition) && (transition.gracePeriod == 0 || time.Since(began) < transition.gracePeriod) {
			return false, nil
		}
		return true, reason
	})
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && reason != nil {
		return fmt.Errorf("timed out: %w", reason)
	}
	return err
}

func (c *Cluster) probeAll(ctx context.Context) error {
	var mu sync.Mutex
	probes := map[string]probe{}
	err := each(ctx, c.containers, func(ctx context.Context, n engine.Container) error {
		found, err := c.probeNode(ctx, n)
		mu.Lock()
		defer mu.Unlock()
		probes[n.Name] = found
		return err
	})
	if err == nil {
		c.probes = probes
	}
	return err
}

func (c *Cluster) probeNode(ctx context.Context, n engine.Container) (probe, error) {
	switch {
	case n.State.Status == container.StateRemoving:
		return probe{}, transitionError{error: fmt.Errorf("node %s is being removed", n.Name)}
	case n.State.Restarting:
		return probe{}, transitionError{error: fmt.Errorf("node %s is restarting", n.Name)}
	case n.State.Paused:
		return probe{}, failure.Hint(fmt.Errorf("node %s is paused", n.Name), "resume it with: %s unpause %s", c.engine.Command, n.Name)
	case !n.State.Running || !slices.Contains(c.Nodes(), n.Name):
		return probe{}, nil
	}

	// An older node is long past the line, and its log may have been rotated.
	if time.Since(startedAt(n)) < settleTimeout {
		c.awaitBootLog(ctx, n)
	}
	out, err := c.Shell(ctx, n.Name, probeScript, finishedFile, adminConfFile)
	if err != nil {
		// A node shows as running for a while into its removal or its stop.
		return probe{}, transitionError{c.hintAtLog(err, n.Name), execGracePeriod}
	}
	found := parseProbe(out)
	if found.systemState != "stopping" {
		return found, nil
	}
	// Stop takes the restart policy away first, so this is a stop of ours that was interrupted.
	if n.HostConfig.RestartPolicy.IsNone() && c.engine.Command != "podman" {
		if err := c.engine.Stop(ctx, n.Name); err != nil {
			return probe{}, err
		}
	}
	return probe{}, transitionError{error: fmt.Errorf("node %s is stopping", n.Name)}
}

func parseProbe(out []byte) probe {
	adminConf, rest, _ := bytes.Cut(out, []byte{0})
	state, certificates, _ := bytes.Cut(rest, []byte{0})
	return probe{adminConf, strings.TrimSpace(string(state)), certificates}
}

// awaitBootLog returns when it is safe to enter a node, or when its log will not tell.
// If the node has died, the next command in it says so.
func (c *Cluster) awaitBootLog(ctx context.Context, n engine.Container) {
	ctx, cancel := context.WithTimeout(ctx, bootLogTimeout)
	defer cancel()
	_ = c.engine.AwaitLog(ctx, n.Name, startedAt(n), bootedLine)
}

func (c *Cluster) hintAtLog(err error, node string) error {
	return failure.Hint(err, "see the node's log with: %s logs %s", c.engine.Command, node)
}

// startedAt goes by the engine's clock.
func startedAt(n engine.Container) time.Time {
	started, _ := time.Parse(time.RFC3339Nano, n.State.StartedAt) // Zero for a node that never ran.
	return started
}
