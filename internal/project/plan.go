package project

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/template/compose"
)

// wanted is what a project asks of one cluster.
type wanted struct {
	// file is the project file's path, or empty if there is none.
	file      string
	namespace string

	templates []wantedTemplate
	// images are those to load, so there are none for a cluster that pulls its own.
	images []string
	// objects have their namespaces, and are in the order of their application.
	objects  []manifest
	charts   []chart
	brokers  map[string]config.Broker
	services map[string]wantedService
	// composeNotes are about the Compose files as a whole.
	composeNotes []compose.Note
	// portOwner is empty where the project can have no open ports.
	portOwner string

	prune, pruneAll, skipManifests bool
}

// plan is what has to be done, by stage.
type plan struct {
	// The records change nothing that runs, so the user is not told of them.
	notes     []note
	adoptions []string
	inventory *inventoryUpdate

	namespace []Change
	templates []Change
	images    []Change
	charts    []chartPlan
	objects   []objectPlan
	brokers   map[string]brokerPlan
	services  map[string]servicePlan
	ports     portPlan
	removals  []removal
	data      []Change

	warnings []string
	// obstacles are the errors that the stages are going to meet, for a diff to show.
	obstacles []string
}

// planner holds what the parts of [makePlan] share.
type planner struct {
	plan
	want   *wanted
	have   *observed
	owners owners
}

// makePlan decides all that a start does to a project. It reads and changes nothing else.
// What an earlier stage will bring about, such as a service's new password, it has to foresee.
func makePlan(want *wanted, have *observed) *plan {
	p := &planner{want: want, have: have, owners: findOwners(want, have)}
	p.planNamespace()
	p.planTemplates()
	p.planImages()
	p.planBrokers()
	p.planServices()
	p.planContainers()
	p.planPorts()
	p.planCharts()
	p.planObjects()
	p.planOutsiders()
	p.planLeftovers()
	return &p.plan
}

// changes lists the plan in the order of its stages.
func (p *plan) changes() []Change {
	var early, brokers, services, removals, late []Change
	for _, object := range p.objects {
		if object.late {
			late = append(late, object.changes...)
		} else {
			early = append(early, object.changes...)
		}
	}
	for _, name := range sortedKeys(p.brokers) {
		brokers = append(brokers, p.brokers[name].changes...)
	}
	for _, name := range sortedKeys(p.services) {
		services = append(services, p.services[name].changes...)
	}
	for _, removal := range p.removals {
		removals = append(removals, removal.Change)
	}
	return slices.Concat(p.namespace, p.templates, p.images, p.chartChanges(false), early, brokers, services, removals, p.ports.changes, p.data, p.chartChanges(true), late)
}

func (p *planner) change(action Action, object ref, detail string) Change {
	if object.Namespace == p.want.namespace {
		object.Namespace = ""
	}
	return Change{Action: action, Kind: object.Kind, Name: object.Name, Namespace: object.Namespace, Detail: detail}
}

func (p *planner) warnf(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
