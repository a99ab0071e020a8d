package cluster

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/cluster/publish"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/safefile"
	"github.com/tsbup/tsbup/internal/steps"
)

// Stop stops the cluster's nodes. [Start] brings them back with all their data.
func Stop(ctx context.Context, opts Options) error {
	return change(ctx, opts, func(ctx context.Context, t *target) error {
		if !t.own() {
			return failure.Hint(failure.Usagef("only a cluster that tsbup made can be stopped"), "pick one with --name instead of --context")
		}
		nodes, err := node.Open(ctx, t.Name)
		if err != nil {
			return err
		}
		defer nodes.Engine().Close()
		_ = nodes.Settle(ctx) // A node too broken to settle is stopped all the same.
		if !nodes.Exists() {
			return nodes.RequireRunning()
		}
		return t.runner.Run(ctx, steps.Step{Name: "stop", Title: "Stop the nodes", Run: func(ctx context.Context, _ steps.Reporter) error {
			return errors.Join(publish.Container{Engine: nodes.Engine(), Cluster: t.Name}.Stop(ctx), nodes.Stop(ctx))
		}})
	})
}

// Delete removes the cluster with its volumes and its context, and succeeds if
// there is none. With [Options.Context] it leaves the cluster, deprovisions
// every instance in it, and removes the components.
func Delete(ctx context.Context, opts Options) error {
	return change(ctx, opts, func(ctx context.Context, t *target) error {
		if !t.own() {
			return t.runner.Run(ctx, steps.Step{Name: "remove", Title: "Remove the components", Run: t.purge})
		}
		nodes, err := node.Open(ctx, t.Name)
		if err != nil {
			return err
		}
		defer nodes.Engine().Close()
		// With no nodes to vouch for it, a context of that name may be of a cluster in another engine.
		existed := nodes.Exists()
		return t.runner.Run(ctx,
			steps.Step{Name: "nodes", Title: "Remove the nodes", When: nodes.Exists, Run: func(ctx context.Context, _ steps.Reporter) error { return nodes.Delete(ctx) }},
			steps.Step{Name: "volumes", When: func() bool { return !existed }, Run: func(ctx context.Context, _ steps.Reporter) error { return nodes.DeleteVolumes(ctx) }},
			steps.Step{Name: "ports", After: on("nodes"), Run: func(ctx context.Context, _ steps.Reporter) error { return publish.RemoveOrphans(ctx, nodes.Engine()) }},
			steps.Step{Name: "kubeconfig", After: on("nodes"), Run: func(ctx context.Context, _ steps.Reporter) error {
				return t.kubeconfig.Remove(ctx, t.contextName(), !existed)
			}})
	})
}

// Manifests returns, as YAML, the kind configuration and the objects with which [Start] would
// make a new cluster. It needs no engine, and refuses the mistakes in the project's files.
// The image's tag and the certificates are placeholders.
func Manifests(opts Options) ([]byte, error) {
	r, err := newRequest(opts)
	if err != nil {
		return nil, err
	}
	p, err := r.readFiles(context.Background())
	if err != nil {
		return nil, err
	}
	if r.own() { // Another's cluster may have any class.
		if err := p.CheckServices(r.settings(nil).Enabled(component.Starters)); err != nil {
			return nil, err
		}
	}
	var out []byte
	if r.own() {
		if out, err = yaml.Marshal(r.spec.Config(r.Name)); err != nil {
			return nil, err
		}
	}
	manifests, err := component.Manifests(r.settings(nil))
	return append(out, manifests...), err
}

func (t *target) purge(ctx context.Context, r steps.Reporter) error {
	cluster, _, err := t.connect(ctx)
	if err != nil {
		return err
	}
	saved, err := cluster.Settings(ctx)
	if saved == nil {
		return err
	}
	return cluster.Purge(ctx, *saved, r)
}

// connect reaches the cluster at Context, which has to be up, and returns its version too.
func (t *target) connect(ctx context.Context) (*component.Cluster, string, error) {
	config, err := t.kubeconfig.Context(t.Context)
	if err != nil {
		return nil, "", err
	}
	cluster, err := component.Connect(config, nil)
	if err != nil {
		return nil, "", err
	}
	version, err := cluster.Version(ctx)
	return cluster, version, failure.Hint(err, "check it with: kubectl --context %s version", t.Context)
}

// change runs do within the timeout, as the only one to change the cluster.
func change(ctx context.Context, opts Options, do func(context.Context, *target) error) error {
	t, err := newTarget(opts)
	if err != nil {
		return err
	}
	release, err := t.lock(ctx)
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	return do(ctx, t)
}

func (t *target) lock(ctx context.Context) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	release, err = safefile.LockName(ctx, t.contextName(), func() {
		t.runner.Reporter("lock").Warning("waiting for another tsbup that is at work on this cluster")
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another tsbup is still at work on this cluster after %s", t.Timeout)
	}
	return release, err
}
