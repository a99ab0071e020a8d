// Package apply brings a ready cluster in line with a project's environment.
package apply

import (
	"context"
	"errors"

	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/project"
)

// Options say where and how an environment is applied.
type Options struct {
	Config *rest.Config
	// Namespace is where services go, and manifests that name none.
	Namespace string
	// Prune removes what an earlier version of the project file made, and this one lacks.
	Prune bool

	// LoadImages puts images in the nodes, and returns those that replaced an older
	// one. It is nil for a cluster that pulls its own.
	LoadImages func(ctx context.Context, images ...string) (replaced []string, err error)
	// HostAddress returns the address at which pods reach this machine. It is nil if they cannot.
	HostAddress func(ctx context.Context) (string, error)
	// Step runs a named piece of work and shows it to the user. Several run at
	// once, and only for work that has to be done.
	Step func(ctx context.Context, name string, work func(context.Context, Reporter) error) error
}

// Reporter hears from one step.
type Reporter interface {
	Progress(message string)
	Warning(message string)
}

// Run applies env, and returns once its services are bound and its workloads ready.
func Run(context.Context, *project.Environment, Options) error { return errors.ErrUnsupported }

// Images returns the images of env, and those of its services that can be told without a cluster.
func Images(env *project.Environment) ([]string, error) { return env.Images, nil }
