package project

import (
	"cmp"
	"context"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/data"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/steps"
)

// The values of [Action] for a service's data.
const (
	Seeded Action = "seeded"
	Ran    Action = "ran"
)

// OpenData is [data.New] for a command that acts on a whole project: it adds the services of Compose files, and the Jobs of the setup.
func OpenData(ctx context.Context, opts data.Options) (*data.Client, error) {
	projects, err := loadCompose(ctx, opts.Project)
	if err != nil {
		return nil, err
	}
	services := map[string]config.Service{}
	for _, project := range projects {
		for _, name := range project.Names() {
			services[name] = config.Service{}
		}
	}
	maps.Copy(services, opts.Project.Services)
	opts.Project = new(*opts.Project)
	opts.Project.Services = services

	if env := opts.Project; slices.ContainsFunc(env.Setup, func(step config.Step) bool { return step.Job != "" }) {
		manifests, err := readManifests(ctx, env.Manifests, opts.Namespace)
		if err != nil {
			return nil, err
		}
		if opts.Jobs, _, err = takeJobs(env, manifests); err != nil {
			return nil, err
		}
	}
	return data.New(opts)
}

// readData takes the Jobs of the setup out of the manifests, since they run in their turn.
func (p *Project) readData() (err error) {
	if !p.skipManifests {
		if p.jobs, p.manifests, err = takeJobs(p.env, p.manifests); err != nil {
			return err
		}
	}
	return data.Check(p.env)
}

func takeJobs(env *config.Environment, manifests []manifest) (jobs map[string]*batchv1.Job, rest []manifest, _ error) {
	jobs = map[string]*batchv1.Job{}
	var known []string
	for _, m := range manifests {
		isJob := refOf(m.Unstructured).is(kindJob)
		if isJob {
			known = append(known, m.GetName())
		}
		if !isJob || !slices.ContainsFunc(env.Setup, func(step config.Step) bool { return step.Job == m.GetName() }) {
			rest = append(rest, m)
			continue
		}
		jobs[m.GetName()] = &batchv1.Job{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(m.Object, jobs[m.GetName()], true); err != nil {
			return nil, nil, m.source.Errorf("Job %s: %w", m.GetName(), err)
		}
	}
	for _, step := range env.Setup {
		if step.Job != "" && jobs[step.Job] == nil {
			return nil, nil, failure.Suggest(failure.Usagef("%s: the setup names Job %s, which is not in the manifests", env.Path, step.Job), step.Job, known)
		}
	}
	return jobs, rest, nil
}

func (o *observer) dataOptions() data.Options {
	return data.Options{Config: o.Config, Namespace: o.Namespace, Project: o.env, Jobs: o.jobs}
}

// heldService returns one that another checkout owns. A migration of this one's would change it under the other's app.
func (p *plan) heldService() string {
	for _, name := range sortedKeys(p.services) {
		if p.services[name].held {
			return name
		}
	}
	return ""
}

func newServices(changes []Change) (names []string) {
	for _, change := range changes {
		if change.Action == Created && change.Kind == kindService {
			names = append(names, change.Name)
		}
	}
	return names
}

func dataChanges(actions []data.Action) (changes []Change) {
	for _, action := range actions {
		if !action.Seed {
			changes = append(changes, Change{Action: Ran, Kind: "setup", Name: "step", Detail: action.Title})
			continue
		}
		for _, name := range action.Services {
			changes = append(changes, Change{Action: Seeded, Kind: kindService, Name: name, Detail: action.Files})
		}
	}
	return changes
}

// planData adds to a plan what only a look into the servers can tell.
func (o *observer) planData(ctx context.Context, p *plan) error {
	if !o.env.HasData() || p.heldService() != "" {
		return nil
	}
	opts, anew := o.dataOptions(), newServices(p.changes())
	opts.Warn = func(warning string) { p.warnings = append(p.warnings, warning) }
	if len(anew) == len(p.services) {
		opts.Config = nil // There may be no catalog yet.
	}
	actions, err := data.Due(ctx, opts, anew)
	if err != nil {
		p.obstacles = append(p.obstacles, err.Error())
	}
	p.data = dataChanges(actions)
	return ctx.Err()
}

func (a *applier) unfinished() bool {
	return slices.ContainsFunc(sortedKeys(a.have.services), func(name string) bool { return a.have.services[name].unfinished })
}

// recoverStep comes first, or a repair would start a stopped server on volumes that are half replaced.
func (a *applier) recoverStep() []step {
	return []step{{"unfinished data", a.unfinished(), func(ctx context.Context, r steps.Reporter) error {
		opts := a.dataOptions()
		opts.Progress, opts.Warn = r.Progress, r.Warning
		client, err := data.New(opts)
		if err != nil {
			return err
		}
		if err := client.Recover(ctx); err != nil && ctx.Err() == nil {
			r.Warning(err.Error()) // It may take a repair, after which the data step tries again.
		}
		a.did()
		return ctx.Err()
	}}}
}

func (a *applier) dataStep() []step {
	return []step{{"data", a.env.HasData() || a.unfinished(), a.setUpData}}
}

func (a *applier) setUpData(ctx context.Context, r steps.Reporter) error {
	opts := a.dataOptions()
	opts.Progress, opts.Warn = r.Progress, r.Warning
	client, err := data.New(opts)
	if err != nil {
		return err
	}
	if held := a.plan.heldService(); held != "" {
		r.Warning("the seeds and the setup are left out: another checkout owns service " + held)
		return client.Recover(ctx)
	}
	actions, err := client.Setup(ctx, newServices(a.changes))
	if len(actions) > 0 {
		a.did(dataChanges(actions)...)
	}
	return cmp.Or(err, ctx.Err())
}
