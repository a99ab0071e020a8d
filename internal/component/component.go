// Package component installs, checks and removes the parts that tsbup puts in a cluster.
// A component is a chart in assets/charts, a file here, and a line in [All].
package component

import (
	"context"
	"slices"

	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// Component is a row of the table in [All]. Every field but Name is optional.
type Component struct {
	// Name is also that of its chart, release and namespace, if it has them.
	Name string
	// Needs names the component without which it cannot work.
	Needs string
	// Default puts it in a new cluster, and in --enable '*'.
	Default bool
	// Servers are the app.kubernetes.io/component labels of its pods, by which "tsbup logs" picks them.
	Servers []string

	// values returns those of its chart. A component without them is a part of the one that it needs.
	values func(Settings) any
	// service is the Service that gets a certificate, in the Secret SERVICE-tls.
	service string
	// apiServices names those in the chart's apiservices.yaml. They are registered last, and removed first.
	apiServices []string
	// crds names definitions of the chart that must not be another's, as PLURAL.GROUP/VERSION.
	crds []string
	// upstream says that the chart's value "image" is another project's, which comes through the engine.
	upstream bool
	// authority is the domain for which it gets a certificate authority, in the Secret NAME-ca.
	authority string
	// vacant refuses a cluster in which something else does its job.
	vacant func(context.Context, *Cluster, Settings) error

	// running tells that its pods are up, and usable that it does its job.
	running, usable checks
	// postInstall runs before the wait for running, postRegister before that for usable.
	postInstall, postRegister hook
	// caughtUp tells that it has noticed what the project made in a namespace.
	caughtUp func(c *Cluster, namespace string) ready.Check
	// preDelete runs before the release is removed, and postDelete once its pods are gone.
	preDelete, postDelete hook
	// dependents returns what has to be deprovisioned before it can go.
	dependents func(*Cluster, context.Context) (dependents, error)

	// ports are those of this machine that lead to its Service, and guestPorts those that it opens to the user's.
	ports      func(Settings) ([]ports.Port, error)
	guestPorts func(context.Context, *Cluster, Settings) ([]ports.Port, error)
	// mirrors and addresses are given its open ports. See [Cluster.Mirrors] and [Cluster.Addresses].
	mirrors   func(context.Context, *Cluster, []ports.Port) ([]string, error)
	addresses func(context.Context, *Cluster, []ports.Port) ([]Address, error)
}

type (
	checks func(*Cluster) []ready.Check
	hook   func(context.Context, *Cluster, Settings, steps.Reporter) error
)

func (f checks) of(c *Cluster) []ready.Check {
	if f == nil {
		return nil
	}
	return f(c)
}

// deployed checks a component whose one Deployment has its name.
func deployed(name string) checks {
	return func(c *Cluster) []ready.Check { return []ready.Check{c.Workloads.Deployment(name, name)} }
}

func (f hook) run(ctx context.Context, c *Cluster, s Settings, r steps.Reporter) error {
	if f == nil {
		return nil
	}
	return f(ctx, c, s, r)
}

// All returns the components, each after the one that it needs.
func All() []Component {
	return []Component{
		catalog(),
		broker(),
		starters(),
		ingressController(),
		registry(),
		metricsServer(),
	}
}

// Defaults returns the components of a new cluster.
func Defaults() []Component {
	return slices.DeleteFunc(All(), func(c Component) bool { return !c.Default })
}

// Charted returns the components that have a chart of their own.
func Charted() []Component {
	return slices.DeleteFunc(All(), func(c Component) bool { return c.values == nil })
}

// Names returns the names of components.
func Names(components []Component) []string {
	var names []string
	for _, c := range components {
		names = append(names, c.Name)
	}
	return names
}
