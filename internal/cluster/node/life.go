package node

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/docker/docker/api/types/container"
	"sigs.k8s.io/kind/pkg/cluster/constants"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/failure"
)

// finishedFile is written in the first control plane once kind is done.
const finishedFile = markDir + "/finished"

// Finished reports whether the cluster was made to the end and is still whole.
// One that was not has never been handed to the user, so it holds nothing of theirs.
// It waits for the cluster to settle first.
func (c *Cluster) Finished(ctx context.Context) (bool, error) {
	if c.probes == nil {
		if err := c.Settle(ctx); err != nil {
			return false, err
		}
	}
	if !c.Exists() || c.containers[0].Name != c.ControlPlane() || slices.ContainsFunc(c.containers, halfRemoved) {
		return false, nil
	}
	if !c.containers[0].State.Running {
		return c.engine.HasFile(ctx, c.ControlPlane(), finishedFile)
	}
	return len(c.probes[c.ControlPlane()].adminConf) > 0, nil
}

// RequireFinished says what to do about a cluster that is not [Cluster.Finished].
func (c *Cluster) RequireFinished(ctx context.Context) error {
	if finished, err := c.Finished(ctx); err != nil || finished {
		return err
	}
	return failure.Hint(errors.New("the cluster's creation has not finished"), "wait for it, or take it up again with: tsbup start --name %s", c.Name)
}

func halfRemoved(n engine.Container) bool { return n.State.Status == container.StateDead }

// Resume starts the nodes that are stopped, and returns when they can take images.
func (c *Cluster) Resume(ctx context.Context) error {
	err := each(ctx, c.containers, func(ctx context.Context, n engine.Container) error {
		if n.State.Running {
			return nil
		}
		return c.engine.Start(ctx, n.Name)
	})
	if err != nil {
		return failure.Hint(err, "see what is in the way with: tsbup doctor --name %s", c.Name)
	}
	return c.awaitRunning(ctx)
}

//go:embed scripts/restart-kubelet.sh
var restartKubeletScript string

// RestartKubelets clears the back-offs of the kubelets of nodes that have just resumed, once the API server is there.
func (c *Cluster) RestartKubelets(ctx context.Context) error {
	return c.shellInAll(ctx, restartKubeletScript)
}

// awaitRunning returns when the nodes, which have just been started, can take images.
func (c *Cluster) awaitRunning(ctx context.Context) error {
	if err := c.refresh(ctx); err != nil {
		return err
	}
	// Settling would skip this if the engine's clock is behind ours, as a virtual machine's can be.
	for _, n := range c.withRole(constants.ControlPlaneNodeRoleValue, constants.WorkerNodeRoleValue) {
		c.awaitBootLog(ctx, n)
	}
	if err := c.settle(ctx); err != nil {
		return err
	}
	if !c.Exists() {
		return errors.New("the nodes were removed while they were starting")
	}
	for _, n := range c.containers {
		if !n.State.Running {
			return c.hintAtLog(fmt.Errorf("node %s exited with status %d while it was starting", n.Name, n.State.ExitCode), n.Name)
		}
	}
	return nil
}

// Stop stops the nodes and keeps their data.
func (c *Cluster) Stop(ctx context.Context) error {
	// These hold no data, and would linger for clients that are stopping too. Should this fail, the stop is only slower.
	const script = `crictl ps --quiet --label io.kubernetes.pod.namespace=kube-system --name '^(kube-apiserver|coredns)$' | xargs -r crictl stop --timeout 0`
	brief, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_ = c.shellInAll(brief, script)
	return each(ctx, c.containers, func(ctx context.Context, n engine.Container) error { return c.engine.Stop(ctx, n.Name) })
}

//go:embed scripts/kill-and-thaw.sh
var killAndThawScript string

// Delete removes whatever there is of the cluster, with its volumes.
func (c *Cluster) Delete(ctx context.Context) error {
	if err := c.refresh(ctx); err != nil {
		return err
	}
	if c.Running() {
		// A node shows as running for a while into its removal, which goes on if we are killed.
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		_, _ = c.engine.Exec(ctx, c.ControlPlane(), nil, "rm", "-f", finishedFile) // A node too broken for this is removed all the same.
		cancel()
	}
	err := each(ctx, c.containers, func(ctx context.Context, n engine.Container) error {
		if n.State.Running && slices.Contains(c.Nodes(), n.Name) {
			brief, cancel := context.WithTimeout(ctx, 3*time.Second)
			_, _ = c.Shell(brief, n.ID, killAndThawScript) // As above.
			cancel()
		}
		if err := c.engine.Remove(ctx, n.ID); err != nil {
			return fmt.Errorf("remove node %s: %w", n.Name, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	c.containers, c.probes = nil, nil
	return c.DeleteVolumes(ctx)
}

// DeleteVolumes removes the volumes that nodes which are gone have left. With Podman, kind
// makes a node's /var as a volume of its own, and labels it with the node's name.
func (c *Cluster) DeleteVolumes(ctx context.Context) error {
	if c.engine.Command != "podman" {
		return nil
	}
	return c.engine.RemoveVolumes(ctx, regexp.MustCompile(`^`+regexp.QuoteMeta(c.Name)+`-(control-plane|worker)\d*$`))
}

// MakeDir makes a directory in the first control plane that only the given user can enter.
func (c *Cluster) MakeDir(ctx context.Context, path string, user int) error {
	_, err := c.Shell(ctx, c.ControlPlane(), `install -d -m 0700 -o "$2" -g "$2" "$1"`, path, strconv.Itoa(user))
	return err
}

// Reaches reports a node from which a TCP port cannot be reached. It dials
// afresh, since a connection tried before kube-proxy had its rules never recovers.
func (c *Cluster) Reaches(ctx context.Context, address string, port int) error {
	return each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		_, err := c.Shell(ctx, node, `timeout 0.5 bash -c ': <"/dev/tcp/$0/$1"' "$1" "$2"`, address, strconv.Itoa(port))
		if exit := (*engine.ExitError)(nil); errors.As(err, &exit) {
			return fmt.Errorf("node %s gets no answer from port %d of %s", node, port, address)
		}
		return err
	})
}

// FlushConntrack frees the connections that pods tried before kube-proxy had its rules, as
// they may just after a boot. Once the node has forgotten one, its next SYN finds the Service.
func (c *Cluster) FlushConntrack(ctx context.Context) error {
	// conntrack fails when there is nothing to forget.
	return c.shellInAll(ctx, `conntrack --delete --proto tcp --state SYN_SENT || true`)
}
