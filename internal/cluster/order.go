package cluster

import (
	"context"
	"errors"

	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/project"
	"github.com/tsbup/tsbup/internal/steps"
)

// ImageOrder asks a running cluster for one service that is an image, as a project with no file would.
type ImageOrder struct {
	Name    string
	Service config.Service

	Config             *rest.Config
	Context, Namespace string
	// CheckPorts can refuse the service's ports before anything is changed.
	CheckPorts func(config.Ports) error
	OnEvent    func(steps.Event)
}

// Place makes the instance and its binding, or updates them, and returns the ports that are to be opened.
func (o ImageOrder) Place(ctx context.Context) (config.Ports, error) {
	p, err := project.Read(ctx, &config.Environment{Services: map[string]config.Service{o.Name: o.Service}}, project.ReadOptions{})
	if err != nil {
		return nil, err
	}
	if err := o.CheckPorts(p.PortsOf(o.Name)); err != nil {
		return nil, err
	}
	cluster, err := component.Connect(o.Config, nil)
	if err != nil {
		return nil, err
	}
	settings, err := cluster.Settings(ctx)
	if err != nil {
		return nil, err
	} else if settings == nil {
		return nil, failure.Hint(errors.New("the cluster has no record of tsbup's image, which prepares volumes"), "run: tsbup start --context %s", o.Context)
	}

	runner, source := &steps.Runner{OnEvent: o.OnEvent}, ImageSource{}
	opts := project.Options{Config: o.Config, Namespace: o.Namespace, InitImage: settings.Image, RunSteps: runner.Run}
	if name, isKind := kube.KindCluster(o.Context); isKind && settings.Registry == "" {
		nodes, err := node.Open(ctx, name)
		if err != nil {
			return nil, err
		}
		defer nodes.Engine().Close()
		source.Engine, opts.HostAddress = nodes.Engine(), nodes.HostAddress
		opts.LoadImages = func(ctx context.Context, images ...string) error {
			_, err := nodes.EnsureImages(ctx, images...)
			return err
		}
	}
	if err := source.Supply(ctx, p, runner.Reporter("images")); err != nil {
		return nil, err
	}
	_, err = p.Apply(ctx, opts)
	return p.PortsOf(o.Name), err
}
