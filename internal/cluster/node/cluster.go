// Package node makes and looks after the containers that are a kind cluster's nodes.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kind/pkg/cluster/constants"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
)

// The labels that kind puts on a node.
const (
	clusterLabel = "io.x-k8s.kind.cluster"
	roleLabel    = "io.x-k8s.kind.role"
)

// maxNameLength leaves room for "-control-plane" in a host name of 63 characters.
const maxNameLength = 49

// ErrNoCluster means that the engine has no cluster of that name that tsbup made.
var ErrNoCluster = errors.New("no such cluster")

// CheckName refuses the names that kind lets through and kubeadm later fails on.
func CheckName(name string) error {
	if len(name) <= maxNameLength && regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`).MatchString(name) {
		return nil
	}
	return failure.Hint(failure.Usagef("%q cannot be the name of a cluster", name),
		"use at most %d lower-case letters, digits and hyphens, with no hyphen at either end", maxNameLength)
}

// ControlPlaneName returns the name of a cluster's first control-plane node.
func ControlPlaneName(cluster string) string {
	return cluster + "-" + constants.ControlPlaneNodeRoleValue
}

// Cluster is the containers of one kind cluster, of which there may be none yet.
type Cluster struct {
	Name string

	engine     *engine.Engine
	containers []engine.Container // By name, so that the first control plane leads.
	probes     map[string]probe   // By node; nil until the cluster has settled.
	containerd sync.Map           // By node, a function that returns its containerdInfo.
}

// Find looks for the named cluster. It refuses one that tsbup did not make.
func Find(ctx context.Context, e *engine.Engine, name string) (*Cluster, error) {
	c := &Cluster{Name: name, engine: e}
	return c, c.refresh(ctx)
}

// Open connects to the engine and finds the named cluster. The caller closes its [Cluster.Engine].
func Open(ctx context.Context, name string) (*Cluster, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	e, err := engine.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c, err := Find(ctx, e, name)
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return c, nil
}

// List returns the clusters that tsbup made, by name.
func List(ctx context.Context, e *engine.Engine) ([]*Cluster, error) {
	containers, err := e.Containers(ctx, clusterLabel)
	if err != nil {
		return nil, err
	}
	byName := map[string][]engine.Container{}
	for _, found := range containers {
		name := found.Config.Labels[clusterLabel]
		byName[name] = append(byName[name], found)
	}
	var clusters []*Cluster
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if c := (&Cluster{Name: name, engine: e}); c.adopt(byName[name]) == nil {
			clusters = append(clusters, c)
		}
	}
	return clusters, nil
}

func (c *Cluster) refresh(ctx context.Context) error {
	containers, err := c.engine.Containers(ctx, clusterLabel+"="+c.Name)
	if err != nil {
		return err
	}
	return c.adopt(containers)
}

type foreignError string

func (e foreignError) Error() string {
	return fmt.Sprintf("the kind cluster %q was not made by tsbup, which leaves it alone", string(e))
}

func (foreignError) Is(target error) bool { return target == ErrNoCluster }

func (c *Cluster) adopt(containers []engine.Container) error {
	if len(containers) > 0 && !slices.ContainsFunc(containers, func(n engine.Container) bool { return marked(n, markOwned) }) {
		return failure.Hint(foreignError(c.Name), "pick another --name, or act on the components in it with: --context %s", kube.KindContext(c.Name))
	}
	slices.SortFunc(containers, func(a, b engine.Container) int { return cmp.Compare(a.Name, b.Name) })
	c.containers, c.probes = containers, nil
	return nil
}

// Engine returns the engine that has the cluster.
func (c *Cluster) Engine() *engine.Engine { return c.engine }

// Exists reports whether there is any part of the cluster.
func (c *Cluster) Exists() bool { return len(c.containers) > 0 }

// Running reports whether the cluster exists and all of it runs.
func (c *Cluster) Running() bool {
	return c.Exists() && !slices.ContainsFunc(c.containers, func(n engine.Container) bool { return !n.State.Running })
}

// RequireRunning says what to do about a cluster that is not running.
func (c *Cluster) RequireRunning() error {
	switch {
	case !c.Exists():
		return failure.Hint(fmt.Errorf("%w: %s", ErrNoCluster, c.Name), "create it with: tsbup start --name %s", c.Name)
	case !c.Running():
		return failure.Hint(fmt.Errorf("cluster %s is stopped", c.Name), "start it with: tsbup start --name %s", c.Name)
	}
	return nil
}

// ControlPlane returns the name of the first control-plane node.
func (c *Cluster) ControlPlane() string { return ControlPlaneName(c.Name) }

// Nodes returns the names of the Kubernetes nodes, which leaves out a load balancer.
func (c *Cluster) Nodes() []string {
	var names []string
	for _, n := range c.withRole(constants.ControlPlaneNodeRoleValue, constants.WorkerNodeRoleValue) {
		names = append(names, n.Name)
	}
	return names
}

// Image returns the name of the image that the nodes were made from.
func (c *Cluster) Image() string { return c.containers[0].Config.Image }

// Ephemeral reports whether the cluster was made to be thrown away.
func (c *Cluster) Ephemeral() bool { return marked(c.containers[0], markEphemeral) }

// Booted returns the time at which each node last started, by the engine's clock.
func (c *Cluster) Booted() map[string]time.Time {
	booted := map[string]time.Time{}
	for _, n := range c.containers {
		booted[n.Name] = startedAt(n)
	}
	return booted
}

// Shell runs a bash script in a node, with args as $1 and on.
func (c *Cluster) Shell(ctx context.Context, node, script string, args ...string) ([]byte, error) {
	return c.engine.Exec(ctx, node, nil, append([]string{"bash", "-euc", script, "bash"}, args...)...)
}

// shellInAll is [Cluster.Shell] in all nodes at once.
func (c *Cluster) shellInAll(ctx context.Context, script string, args ...string) error {
	return each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		_, err := c.Shell(ctx, node, script, args...)
		return err
	})
}

func (c *Cluster) withRole(roles ...string) []engine.Container {
	return slices.DeleteFunc(slices.Clone(c.containers), func(n engine.Container) bool { return !slices.Contains(roles, n.Config.Labels[roleLabel]) })
}

// each runs do for all items at once, and returns the first error.
func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}
