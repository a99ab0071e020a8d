// Package project brings a ready cluster in line with a project's environment.
// Every step looks at what is there, and changes only what differs.
package project

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/steps"
)

// Options say where and how an environment is applied.
type Options struct {
	Config *rest.Config
	// Namespace is where services go, and manifests that name none.
	Namespace string
	// Prune removes the services and brokers that have left the project file.
	Prune bool

	// LoadImages puts images in the nodes, and returns those that replaced an older
	// one. It is nil for a cluster that pulls its own.
	LoadImages func(ctx context.Context, images ...string) (replaced []string, err error)
	// HostAddress returns the address at which pods reach this machine. It is nil if they cannot.
	HostAddress func(ctx context.Context) (string, error)
	// RunSteps is a [steps.Runner]'s Run.
	RunSteps func(context.Context, ...steps.Step) error
}

type applier struct {
	Options
	env     *config.Environment
	catalog *services.Client
	kube    client.WithWatch
	// awaited are the objects that were applied or restarted.
	awaited []*unstructured.Unstructured
}

// step is a piece of work that is left out unless it is wanted.
type step struct {
	name   string
	wanted bool
	work   func(context.Context, steps.Reporter) error
}

// Run applies env, and returns once its services are bound and its workloads ready.
func Run(ctx context.Context, env *config.Environment, opts Options) error {
	catalog, err := services.New(opts.Config, opts.Namespace)
	if err != nil {
		return err
	}
	a := &applier{Options: opts, env: env, catalog: catalog, kube: catalog.Kube}
	if len(env.Manifests)+len(env.Services)+len(env.With) > 0 {
		if err := a.ensureNamespace(ctx); err != nil {
			return err
		}
	}

	// A broker may be among the manifests, and a workload may need a service's Secret.
	for _, stage := range [][]step{
		{{"templates", len(env.Templates) > 0, a.addTemplates}, {"images", len(env.Images) > 0, a.loadImages}},
		{{"manifests", len(env.Manifests) > 0, a.applyManifests}},
		a.brokerSteps(),
		append(a.serviceSteps(), step{"leftovers", env.Path != "" || opts.Prune, a.prune}),
		{{"workloads", len(env.Manifests)+len(env.Images) > 0, a.awaitWorkloads}},
	} {
		if err := a.sideBySide(ctx, stage); err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) sideBySide(ctx context.Context, stage []step) error {
	var wanted []steps.Step
	for _, s := range stage {
		if s.wanted {
			wanted = append(wanted, steps.Step{Name: "project/" + s.name, Title: "Project: " + s.name, Run: s.work})
		}
	}
	return a.RunSteps(ctx, wanted...)
}

func (a *applier) ensureNamespace(ctx context.Context) error {
	if a.Namespace == metav1.NamespaceDefault {
		return nil
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: a.Namespace}}
	err := a.kube.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
	if apierrors.IsNotFound(err) {
		err = client.IgnoreAlreadyExists(a.kube.Create(ctx, namespace))
	}
	if err != nil {
		return fmt.Errorf("create namespace %s: %w", a.Namespace, err)
	}
	return nil
}
