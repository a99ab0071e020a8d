package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/cluster/kubeconfig"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/cluster/publish"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// Status looks at the cluster and changes nothing. A cluster that is absent,
// stopped or unwell is no error: the result says so.
func Status(ctx context.Context, opts Options) (*Cluster, error) {
	t, err := newTarget(opts)
	if err != nil {
		return nil, err
	}
	if !t.own() {
		return t.contextStatus(ctx)
	}
	nodes, err := node.Open(ctx, t.Name)
	if err != nil {
		return nil, err
	}
	defer nodes.Engine().Close()
	unsettled := nodes.Settle(ctx)
	if !nodes.Exists() {
		return t.describe(Absent), nil
	}
	status := t.describe(Stopped)
	if status.Nodes = nodes.Nodes(); !nodes.Running() {
		return status, nil
	}
	status.State, status.booted = Running, nodes.Booted()
	if unsettled != nil {
		return status.conclude(ctx, unsettled)
	}
	return status.conclude(ctx, inspectNodes(ctx, nodes, status))
}

func (t *target) contextStatus(ctx context.Context) (*Cluster, error) {
	cluster, version, err := t.connect(ctx)
	if err != nil {
		return nil, err
	}
	status := t.describe(Running)
	status.KubernetesVersion = version
	var nodes corev1.NodeList
	_ = cluster.Client.List(ctx, &nodes) // A user who may not list them can still see the rest.
	for _, n := range nodes.Items {
		status.Nodes = append(status.Nodes, n.Name)
	}
	return status.conclude(ctx, errors.Join(inspectComponents(ctx, cluster, status), inspectPorts(ctx, cluster, nil, status)))
}

// Connect reaches the API server of a cluster whose nodes are running.
func Connect(ctx context.Context, nodes *node.Cluster) (*component.Cluster, error) {
	if err := nodes.RequireFinished(ctx); err != nil {
		return nil, err
	}
	credentials, err := nodes.Kubeconfig(ctx)
	if err != nil {
		return nil, err
	}
	config, err := kubeconfig.Credentials(credentials)
	if err != nil {
		return nil, err
	}
	return component.Connect(config, nodes.Booted())
}

func inspectNodes(ctx context.Context, nodes *node.Cluster, status *Cluster) error {
	cluster, err := Connect(ctx, nodes)
	if err != nil {
		return err
	}
	if status.KubernetesVersion, err = cluster.Version(ctx); err != nil {
		return err
	}
	proxy := publish.Container{Engine: nodes.Engine(), Cluster: nodes.Name}
	return errors.Join(inspectComponents(ctx, cluster, status), inspectPorts(ctx, cluster, proxy, status), ready.Once(ctx, cluster.Networked(status.Nodes, nodes.Reaches)...))
}

func inspectComponents(ctx context.Context, cluster *component.Cluster, status *Cluster) error {
	status.Config = cluster.Config
	saved, err := cluster.Settings(ctx)
	if err != nil {
		return err
	} else if saved == nil {
		return errors.New("tsbup has installed nothing in it")
	}
	status.Components = describeComponents(*saved, func(c component.Component) error { return cluster.Report(ctx, c) })
	return nil
}

func (t *target) describe(state State) *Cluster {
	if !t.own() {
		return &Cluster{Name: t.Context, Context: t.Context, State: state}
	}
	return &Cluster{Name: t.Name, Context: t.contextName(), State: state}
}

// describeComponents lists an optional component only while it is on: without it, a cluster lacks nothing.
func describeComponents(settings component.Settings, report func(component.Component) error) []Component {
	all := slices.DeleteFunc(component.All(), func(c component.Component) bool { return !c.Default && !settings.Enabled(c.Name) })
	described := make([]Component, len(all))
	var group sync.WaitGroup
	for i, c := range all {
		if described[i].Name = c.Name; !settings.Enabled(c.Name) {
			continue
		}
		group.Go(func() {
			described[i] = Component{Name: c.Name, Enabled: true, Ready: true, Version: settings.Version}
			if err := report(c); err != nil {
				described[i].Ready, described[i].Message = false, err.Error()
			}
		})
	}
	group.Wait()
	return described
}

// conclude takes trouble as what is wrong with the cluster itself.
func (c *Cluster) conclude(ctx context.Context, trouble error) (*Cluster, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if trouble != nil {
		c.Message = trouble.Error()
	}
	c.Ready = trouble == nil && !slices.ContainsFunc(c.Components, func(c Component) bool { return c.Enabled && !c.Ready })
	return c, nil
}
