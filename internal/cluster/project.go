package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/project"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/template"
)

// readProject finds the mistakes in the project's files before a node is made for them.
func (s *startState) readProject(context.Context, steps.Reporter) (err error) {
	if s.images, err = project.Images(s.env); err != nil {
		return err
	}
	services := s.env.AllServices()
	if !s.isNew || len(services) == 0 || len(s.env.Templates)+len(s.env.Brokers)+len(s.env.Manifests) > 0 {
		return nil
	}

	// The starters are all that the catalog will have.
	starters, err := template.Starters()
	if err != nil {
		return err
	}
	var classes []string
	for _, starter := range starters {
		classes = append(classes, starter.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		switch class := services[name].Class; {
		case !s.settings(nil).Enabled(component.Starters):
			return failure.Hint(failure.Usagef("service %s can have no class, since %s is disabled", name, component.Starters), "enable it, or add --templates PATH")
		case class != "" && !slices.Contains(classes, class):
			err := failure.Suggest(failure.Usagef("there is no class %q", class), class, classes)
			return failure.Hint(err, "the starters are %s; add your own with --templates PATH", strings.Join(classes, ", "))
		}
	}
	return nil
}

// pullImages uses the time that new nodes take to boot. Only the project's own images must come from
// the engine. A node may be able to pull a service's, so the service's step tries again, and warns.
func (s *startState) pullImages(ctx context.Context, _ steps.Reporter) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, image := range s.images {
		group.Go(func() error {
			if _, err := s.nodes.Engine().Ensure(ctx, image); slices.Contains(s.env.Images, image) {
				return err
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// preload uses the time that a new control plane takes to start. What fails here is tried again
// and reported by the step that needs the image.
func (s *startState) preload(ctx context.Context, _ steps.Reporter) error {
	pulled := slices.DeleteFunc(slices.Clone(s.images), func(ref string) bool {
		image, _ := s.nodes.Engine().Image(ctx, ref)
		return image == nil
	})
	_, _ = s.nodes.EnsureImages(ctx, pulled...)
	return ctx.Err()
}

// applyProject has steps of its own, for as much as there is to do.
func (s *startState) applyProject(ctx context.Context, _ steps.Reporter) error {
	env := *s.env
	env.MapImages = s.wanted.MapImages
	opts := project.Options{
		Config:    s.cluster.Config,
		Namespace: s.namespace(),
		Prune:     s.Prune,
		RunSteps:  s.runner.Run,
	}
	if s.own() {
		opts.LoadImages, opts.HostAddress = s.nodes.EnsureImages, s.nodes.HostAddress
	}
	if err := project.Run(ctx, &env, opts); err != nil || env.Path == "" || s.publisher == nil {
		return err
	}
	return project.OpenPorts(ctx, &env, &services.Client{Kube: s.cluster.Client, Namespace: opts.Namespace}, s.publisher)
}

func (s *startState) namespace() string {
	return cmp.Or(s.env.Namespace, s.kubeconfig.Namespace(s.contextName()), metav1.NamespaceDefault)
}
