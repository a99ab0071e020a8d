package cluster

import (
	"context"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/project"
	"github.com/tsbup/tsbup/internal/steps"
)

// resumed is the action on a cluster that was stopped.
const resumed project.Action = "resumed"

// Diff returns the cluster as it is, with the changes that [Start] would make. It changes nothing.
func Diff(ctx context.Context, opts Options) (_ *Cluster, err error) {
	s := new(startState)
	if s.request, err = newRequest(opts); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	defer s.close()
	if err := s.runner.Run(ctx, s.inspection()...); err != nil {
		return nil, err
	}
	state := Running
	if s.isNew {
		state = Absent
	} else if !s.wasRunning {
		state = Stopped
	}
	found := s.describe(state)
	found.Changes = s.allChanges()
	found.Ready = len(found.Changes) == 0
	return found, nil
}

// inspection is the steps of a start that only look. They have no titles, since they are quick.
func (s *startState) inspection() []steps.Step {
	running := func() bool { return s.wasRunning }
	reach := s.reachNodes
	if !s.own() {
		s.wasRunning, reach = true, s.reachContext
	}
	return []steps.Step{
		{Name: "engine", When: s.own, Run: s.inspectEngine},
		{Name: "files", After: on("engine"), Run: s.readProject},
		{Name: "build", After: on("engine"), When: func() bool { return s.own() && s.wasRunning }, Run: s.findImage},
		{Name: "check-ports", After: on("files"), When: s.own, Run: s.inspectTakenPorts},
		{Name: "api", After: on("check-ports", "build"), When: running, Run: reach},
		{Name: "compare", After: on("api"), When: running, Run: s.compare},
		{Name: "service-images", After: on("files"), When: s.hasContainers, Run: s.lookAtImages},
		{Name: "project", After: on("service-images", "compare"), Run: s.diffProject},
	}
}

// inspectEngine is [startState.checkEngine] without its clearing up.
func (s *startState) inspectEngine(ctx context.Context, _ steps.Reporter) error {
	if err := s.findNodes(ctx); err != nil || s.isNew {
		return err
	}
	return s.nodes.CheckCompatible(ctx, s.spec)
}

func (s *startState) diffProject(ctx context.Context, r steps.Reporter) error {
	if !s.isNew && !s.wasRunning {
		r.Warning("the cluster is stopped, so what else would change in it cannot be seen")
		return nil
	}
	s.warnOfBuilds(r)
	opts := s.projectOptions()
	// Until the components are in, the cluster cannot be asked about services and templates.
	if slices.ContainsFunc(s.componentChanges, func(c project.Change) bool {
		return c.Action == project.Created && (c.Name == component.Catalog || c.Name == component.Broker)
	}) && (len(s.env.Templates) > 0 || s.hasContainers()) {
		r.Warning("the project's changes cannot be seen until the components are installed")
		return nil
	}
	changes, warnings, err := s.project.Diff(ctx, opts)
	for _, warning := range warnings {
		r.Warning(warning)
	}
	s.projectChanges = changes
	return err
}

// allChanges lists what a start did, or would do. A new cluster's components go without saying.
func (s *startState) allChanges() []project.Change {
	changes := s.componentChanges
	switch {
	case s.isNew:
		changes = []project.Change{{Action: project.Created, Kind: "cluster", Name: s.Name}}
	case s.own() && !s.wasRunning:
		changes = slices.Insert(slices.Clone(changes), 0, project.Change{Action: resumed, Kind: "cluster", Name: s.Name})
	}
	return slices.Concat(changes, s.projectChanges)
}

// compareComponents takes nil for a cluster that has none.
func compareComponents(saved *component.Settings, wanted component.Settings) []project.Change {
	if saved == nil {
		saved = &component.Settings{}
	}
	var changes []project.Change
	for _, c := range component.All() {
		change := project.Change{Action: project.Updated, Kind: "component", Name: c.Name}
		values := func(s component.Settings) []string {
			return slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(s.Set), func(pair string) bool { return !strings.HasPrefix(pair, c.Name+".") })))
		}
		switch had, has := saved.Enabled(c.Name), wanted.Enabled(c.Name); {
		case !had && has:
			change.Action = project.Created
		case had && !has:
			change.Action = project.Removed
		case has && saved.Image != wanted.Image:
			change.Detail = "to this build of tsbup " + wanted.Version
		case has && !slices.Equal(values(*saved), values(wanted)):
			change.Detail = "its values"
		default:
			continue
		}
		changes = append(changes, change)
	}
	return changes
}
