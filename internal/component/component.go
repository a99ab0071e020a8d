// Package component installs, checks and removes the parts that tsbup puts in a cluster.
package component

import (
	"context"
	"slices"

	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// The names of the components.
const (
	Catalog  = "service-catalog"
	Broker   = "template-service-broker"
	Starters = "starter-templates"
)

// Component is a row of the table in [All].
type Component struct {
	// Name is also that of its chart, release and namespace, if it has them.
	Name string
	// Needs names the component without which it cannot work.
	Needs string

	// service is the Service that needs a certificate.
	service string
	// values returns those of its chart. A component without them is a part of the one that it needs.
	values func(Settings) values
	// running tells that its pods are up, and usable that it does its job.
	running, usable func(*Cluster) []ready.Check
	// If set, hasten is done before the two, register between them, and unregister before the release is removed.
	hasten, register func(context.Context, *Cluster, Settings, steps.Reporter) error
	unregister       func(context.Context, *Cluster, steps.Reporter) error
}

// All returns the components, each after the one that it needs.
func All() []Component {
	return []Component{{
		Name:    Catalog,
		service: catalogServer, values: catalogValues,
		running: catalogRunning, register: registerCatalog, usable: catalogUsable, unregister: unregisterCatalog,
	}, {
		Name: Broker, Needs: Catalog,
		service: Broker, values: brokerValues,
		hasten: deployBrokerEarly, running: operatorRunning, usable: brokerUsable, unregister: unregisterBroker,
	}, {
		Name: Starters, Needs: Broker,
		usable: startersInstalled,
	}}
}

// Charted returns the components that have a chart of their own.
func Charted() []Component {
	return slices.DeleteFunc(All(), func(c Component) bool { return c.values == nil })
}

func named(name string) Component {
	all := All()
	return all[slices.Index(Names(all), name)]
}

// Names returns the names of components.
func Names(components []Component) []string {
	var names []string
	for _, c := range components {
		names = append(names, c.Name)
	}
	return names
}
