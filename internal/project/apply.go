package project

import (
	"context"
	"slices"
	"sync"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/tsbup/tsbup/internal/steps"
)

// Diff returns what [Project.Apply] would change and warn of, and changes nothing.
func (p *Project) Diff(ctx context.Context, opts Options) (changes []Change, warnings []string, err error) {
	o, err := p.newObserver(opts)
	if err != nil {
		return nil, nil, err
	}
	want, have, err := o.observe(ctx)
	if err != nil {
		return nil, nil, err
	}
	plan := makePlan(want, have)
	if err := o.planData(ctx, plan); err != nil {
		return nil, nil, err
	}
	return o.asUsersSee(plan.changes()), slices.Concat(plan.warnings, plan.obstacles), nil
}

// Apply brings the cluster in line with the project, and returns once its services are
// bound and its workloads ready. It returns what it changed, even if it then failed.
func (p *Project) Apply(ctx context.Context, opts Options) ([]Change, error) {
	o, err := p.newObserver(opts)
	if err != nil {
		return nil, err
	}
	a := &applier{observer: o, stale: true, applied: map[ref]objectPlan{}}
	if a.logs, err = corev1client.NewForConfig(opts.Config); err != nil {
		return nil, err
	}
	err = a.run(ctx)
	return o.asUsersSee(a.changes), err
}

// applier carries plans out. Between stages it belongs to one goroutine.
type applier struct {
	*observer
	logs corev1client.PodsGetter

	want *wanted
	have *observed
	plan *plan

	// applied keeps a later plan from doing an object again, such as a Job that has just failed.
	applied map[ref]objectPlan
	said    sync.Map

	mu      sync.Mutex
	changes []Change
	// stale is set when the cluster may differ from what plan was made for.
	stale bool
}

// step is a piece of work that is left out unless it is wanted.
type step struct {
	name   string
	wanted bool
	work   func(context.Context, steps.Reporter) error
}

// stages is the order of a start. The steps of one stage run side by side.
// A broker may be among the manifests, so only what reads a service waits for the last stage.
func (a *applier) stages() [][]step {
	prunes, containers := a.env.Path != "" || a.want.prune, len(a.translated) > 0
	return [][]step{
		a.recoverStep(),
		a.deletionSteps(true), // Their attachments go with them.
		{{"templates", len(a.env.Templates) > 0 || containers, a.addTemplates}, {"volumes and files", containers, a.attach}, {"images", len(a.env.Images) > 0, a.loadImages}},
		a.chartStep(false),
		{{"manifests", len(a.env.Manifests) > 0, a.applyManifests}},
		a.brokerSteps(),
		a.deletionSteps(false),
		// A container may take over the volume or an alias of one that goes.
		{{"leftovers", prunes && containers, a.prune}},
		append(a.serviceSteps(), step{"leftovers", prunes && !containers, a.prune}),
		{{"ports", a.want.portOwner != "" && (a.HasPorts() || len(a.plan.ports.have) > 0), a.openPorts}},
		a.dataStep(),
		a.chartStep(true),
		{{"workloads", len(a.env.Manifests)+len(a.charts)+len(a.env.Images) > 0, a.finishWorkloads}},
	}
}

func (a *applier) run(ctx context.Context) error {
	if err := a.prepareNamespaces(ctx); err != nil {
		return err
	}
	for _, stage := range a.stages() {
		if err := a.runStage(ctx, stage); err != nil {
			return err
		}
	}
	return nil
}

// runStage leaves the plan up to date for the next one.
func (a *applier) runStage(ctx context.Context, stage []step) error {
	var all []steps.Step
	var names []string
	for _, s := range stage {
		if s.wanted {
			all = append(all, steps.Step{Name: "project/" + s.name, Title: "Project: " + s.name, Run: s.work})
			names = append(names, "project/"+s.name)
		}
	}
	return a.RunSteps(ctx, append(all, steps.Step{Name: "project/plan", After: names, Run: a.replan})...)
}

// replan observes and plans if anything has changed, and keeps the records that later plans go by.
func (a *applier) replan(ctx context.Context, r steps.Reporter) (err error) {
	if !a.stale {
		return nil
	}
	if a.want, a.have, err = a.observe(ctx); err != nil {
		return err
	}
	a.plan, a.stale = makePlan(a.want, a.have), false
	for _, warning := range a.plan.warnings {
		a.warnOnce(r, warning, warning)
	}
	if err := a.saveInventory(ctx); err != nil {
		return err
	}
	if err := a.adoptServices(ctx); err != nil {
		return err
	}
	return a.saveNotes(ctx)
}

// did records changes. Even with none, it has the next stage start from a new observation.
func (a *applier) did(changes ...Change) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.changes, a.stale = append(a.changes, changes...), true
}

func (a *applier) warnOnce(r steps.Reporter, key, warning string) {
	if _, said := a.said.LoadOrStore(key, true); !said {
		r.Warning(warning)
	}
}
