package project

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/data"
	"github.com/tsbup/tsbup/internal/steps"
)

type wantedService struct {
	config.Service
	// inFile is false for one that only a flag asks for.
	inFile bool
	// container is nil for one whose class exists without it.
	container *container
}

// liveService is an instance that the cluster has.
type liveService struct {
	services.Instance
	mark mark
	// identity changes when it starts again with no data: as another instance, or on another volume.
	identity string
	// revision is what its binding's Secret says once it has the latest credentials.
	revision string
	// unfinished is set while a restore or a reset of it has been cut short.
	unfinished bool
	deleting   bool
	// binding is the state of the binding that has its name, if any.
	binding services.State

	// order is what the project asks of it, and edits are how it differs from that.
	order services.Order
	edits []services.Edit
	// refusal says why the catalog, as it is now, would not take the order.
	refusal error
}

func (o *observer) observeServices(ctx context.Context, want *wanted, have *observed) error {
	if want.file == "" && len(want.services) == 0 {
		return nil
	}
	var (
		instances v1beta1.ServiceInstanceList
		records   templatev1.TemplateInstanceList
		views     []services.Instance
		bindings  []services.Binding
		group     errgroup.Group
	)
	group.Go(func() error { return o.kube.List(ctx, &instances, client.InNamespace(o.Namespace)) })
	group.Go(func() (err error) { views, err = o.catalog.Instances(ctx); return err })
	group.Go(func() (err error) { bindings, err = o.catalog.Bindings(ctx); return err })
	group.Go(func() error { return ignoreNoMatch(o.kube.List(ctx, &records, client.InNamespace(o.Namespace))) })
	if err := ignoreNoMatch(group.Wait()); err != nil { // The catalog may be disabled.
		return services.Explain(err)
	}

	have.secrets = map[string]string{}
	for _, binding := range bindings {
		have.secrets[binding.Secret] = binding.Instance
	}
	byName := map[string]*v1beta1.ServiceInstance{}
	for i, instance := range instances.Items {
		byName[instance.Name] = &instances.Items[i]
	}
	var err error
	have.services, err = gather(ctx, sortedKeys(byName), func(ctx context.Context, name string) (liveService, bool, error) {
		instance := byName[name]
		live := liveService{mark: markOf(instance), identity: identityOf(instance, records.Items), revision: lookup.Revision(instance)}
		live.unfinished, live.deleting = data.Unfinished(instance), instance.DeletionTimestamp != nil
		if i := slices.IndexFunc(views, func(view services.Instance) bool { return view.Name == name }); i >= 0 {
			live.Instance = views[i]
		}
		if i := slices.IndexFunc(bindings, func(b services.Binding) bool { return b.Name == name && b.Instance == name }); i >= 0 {
			live.binding = bindings[i].Status.State
		}
		service, isWanted := want.services[name]
		if !isWanted {
			return live, true, nil
		}
		var err error
		if live.order, err = service.orderFor(instance); err == nil {
			live.edits, live.refusal = o.catalog.Compare(ctx, live.order, instance)
		}
		return live, true, err
	})
	return err
}

func ignoreNoMatch(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return err
}

func identityOf(instance *v1beta1.ServiceInstance, records []templatev1.TemplateInstance) string {
	uids := []string{string(instance.UID)}
	for _, record := range records {
		for _, object := range record.Status.Objects {
			if record.Spec.InstanceID == instance.Spec.ExternalID && object.Ref.Kind == "PersistentVolumeClaim" {
				uids = append(uids, string(object.Ref.UID))
			}
		}
	}
	slices.Sort(uids)
	return digest(uids)
}

func (s wantedService) order(name string) services.Order {
	if s.container != nil {
		return s.container.order()
	}
	return services.Order{Name: name, Class: s.Class, Traits: s.Traits, Plan: s.Plan, Parameters: s.Parameters}
}

// orderFor keeps what the project has no say in.
func (s wantedService) orderFor(existing *v1beta1.ServiceInstance) (services.Order, error) {
	order := s.order(existing.Name)
	if s.container != nil {
		return order, nil
	}
	// --with says nothing of parameters.
	if !s.inFile && existing.Spec.Parameters != nil {
		if err := json.Unmarshal(existing.Spec.Parameters.Raw, &order.Parameters); err != nil {
			return order, fmt.Errorf("read the parameters of instance %s: %w", order.Name, err)
		}
	}
	// The file has no key for these, so they are the user's own addition.
	for _, source := range existing.Spec.ParametersFrom {
		if source.SecretKeyRef != nil {
			order.ParametersFrom = append(order.ParametersFrom, *source.SecretKeyRef)
		}
	}
	return order, nil
}

// deletionSteps wait for the wanted services that are being deleted: the containers, or else the others.
func (a *applier) deletionSteps(containers bool) []step {
	var work []step
	for _, name := range sortedKeys(a.want.services) {
		wanted := a.have.services[name].deleting && containers == (a.translated[name] != nil)
		work = append(work, step{"deletion of " + name, wanted, func(ctx context.Context, r steps.Reporter) error {
			a.did()
			return services.Explain(a.reportingTo(r).FinishDeprovision(ctx, name))
		}})
	}
	return work
}

func (a *applier) serviceSteps() []step {
	var work []step
	reached := newMilestones(sortedKeys(a.want.services))
	for _, name := range sortedKeys(a.want.services) {
		work = append(work, step{"service " + name, true, func(ctx context.Context, r steps.Reporter) error {
			return a.inTurn(ctx, name, reached, r, func(ctx context.Context) error {
				return services.Explain(a.ensureService(ctx, name, a.plan.services[name], r))
			})
		}})
	}
	return work
}

func (a *applier) ensureService(ctx context.Context, name string, plan servicePlan, r steps.Reporter) (err error) {
	if plan.settled {
		return plan.obstacle
	}
	defer a.showCrashes(ctx, r)()
	catalog, changed := a.reportingTo(r), false
	if !plan.held {
		changed, err = catalog.Ensure(ctx, plan.order)
	} else if changed, err = catalog.Repair(ctx, name); err == nil && plan.bind {
		changed = true
		_, err = catalog.Bind(ctx, services.BindOrder{Instance: name})
	}
	if !changed {
		plan.changes = nil
	}
	a.did(plan.changes...)
	return err
}

// adoptServices marks as the project's the instances that were there before its file named them, or before it moved.
func (a *applier) adoptServices(ctx context.Context) error {
	own := ownMark(a.want.file)
	patch := metadataPatch(own.labels(), own.annotations())
	for _, name := range a.plan.adoptions {
		instance := &v1beta1.ServiceInstance{}
		instance.Namespace, instance.Name = a.Namespace, name
		if err := a.kube.Patch(ctx, instance, patch); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("label instance %s: %w", name, err)
		}
	}
	return nil
}

// reportingTo returns a client of the catalog for one step.
func (a *applier) reportingTo(r steps.Reporter) *services.Client {
	catalog := a.catalog.In(a.Namespace)
	catalog.OnProgress = func(p services.Progress) { r.Progress(p.Message) }
	catalog.ReserveVolumes = a.ReserveVolumes
	if a.LoadImages != nil {
		catalog.LoadImages = func(ctx context.Context, images []string) error {
			// The node may have ways to pull that the engine lacks, and will say if it has not.
			if err := a.LoadImages(ctx, images...); err != nil && ctx.Err() == nil {
				r.Warning(err.Error())
			}
			return ctx.Err()
		}
	}
	return catalog
}
