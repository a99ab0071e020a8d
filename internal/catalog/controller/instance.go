package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller/operation"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

func (c *catalog) watchInstances(mgr manager.Manager) error {
	bound := enqueue(func(_ context.Context, binding client.Object) []client.ObjectKey {
		return []client.ObjectKey{instanceOf(binding.(*v1beta1.ServiceBinding))}
	})
	b := builder.ControllerManagedBy(mgr).Watches(&v1beta1.ServiceBinding{}, bound, onlyDeletions())
	return c.addReconciler(b, &v1beta1.ServiceInstanceList{}, func(meta metav1.ObjectMeta) resource {
		return &instance{c: c, ServiceInstance: &v1beta1.ServiceInstance{ObjectMeta: meta}}
	})
}

// instance is a ServiceInstance as a [resource].
type instance struct {
	c *catalog
	*v1beta1.ServiceInstance
	sources sources
}

func (i *instance) object() client.Object    { return i.ServiceInstance }
func (i *instance) status() any              { return &i.Status }
func (i *instance) record() operation.Record { return operation.OfInstance(i.ServiceInstance) }

func (i *instance) parameters(ctx context.Context) (parameters.Set, error) {
	return i.sources.assemble(ctx, i.c, i.Namespace, &i.Spec.RequestSpec, i.Status.DefaultProvisionParameters)
}

func (i *instance) drifted(ctx context.Context) bool {
	sent := cmp.Or(i.Status.InProgressProperties, i.Status.ExternalProperties)
	return sent != nil && parametersChanged(ctx, i, &i.Spec.RequestSpec, &sent.PropertiesState)
}

func (i *instance) locate(ctx context.Context, action operation.Action) (brokerTarget, error) {
	if action == operation.Delete && i.DeletionTimestamp != nil {
		if err := i.awaitBindings(ctx); err != nil {
			return brokerTarget{}, err
		}
	}
	sends := action == operation.Create || action == operation.Update
	if sends || i.DeletionTimestamp == nil && i.Generation != i.Status.ObservedGeneration {
		if err := i.approve(ctx); err != nil {
			return brokerTarget{}, err
		}
	}
	if !sends {
		target, err := i.c.targetOf(ctx, i.ServiceInstance)
		if begun := i.Status.InProgressProperties; begun != nil && i.DeletionTimestamp == nil {
			target.User = (*osb.Identity)(begun.UserInfo) // Somebody else may have edited the spec since.
		}
		return target, err
	}

	if err := i.resolve(ctx); err != nil {
		return brokerTarget{}, err
	}
	target, err := i.c.targetOf(ctx, i.ServiceInstance)
	if err != nil {
		return brokerTarget{}, err
	}
	if target.wantedPlan, err = lookup.Plan(ctx, i.c.cache, i.ServiceInstance, target.class); err != nil {
		return brokerTarget{}, err
	}
	// What is at the broker stays usable; only a move onto something that is leaving is refused.
	if !i.record().Held() || target.wantedPlan.EntrySpec().ExternalID != target.PlanID {
		return target, stillOffered(target)
	}
	return target, nil
}

func (i *instance) awaitBindings(ctx context.Context) error {
	var names []string
	for _, key := range i.c.dependents(ctx, &v1beta1.ServiceBindingList{}, dependency(onInstance, client.ObjectKeyFromObject(i))) {
		names = append(names, key.Name)
	}
	if len(names) == 0 {
		return ctx.Err()
	}
	slices.Sort(names)
	return blocked(v1beta1.ReasonDeprovisionBlockedByExistingCredentials, "waiting for these bindings to be deleted: %s", firstFew(names, ", "))
}

// resolve records the class and the plan, if they were missing when the instance was created or the plan has changed.
func (i *instance) resolve(ctx context.Context) error {
	if _, plan := lookup.Refs(i.ServiceInstance); plan.Name != "" {
		return nil
	}
	// The cache says cheaply whether there is a match. Which one is for the API
	// server to say: the choice never moves, and the cache may hold half a relist.
	if _, _, err := lookup.Resolve(ctx, i.c.cache, i.ServiceInstance); err != nil {
		return err
	}
	class, plan, err := lookup.Resolve(ctx, i.c.api, i.ServiceInstance)
	if err != nil {
		return err
	}
	lookup.SetRefs(i.ServiceInstance, class, plan)
	if err := i.c.api.Update(ctx, i.ServiceInstance); err != nil {
		return fmt.Errorf("record the class and plan: %w", err)
	}
	return nil
}

func stillOffered(target brokerTarget) error {
	leaving := func(entry v1beta1.CatalogEntry) bool {
		return entry.EntryStatus().RemovedFromBrokerCatalog || entry.GetDeletionTimestamp() != nil
	}
	switch {
	case target.broker.GetDeletionTimestamp() != nil:
		return blocked(v1beta1.ReasonReferencesNonexistentBroker, "the broker %q is being deleted", target.broker.GetName())
	case leaving(target.class):
		return blocked(v1beta1.ReasonReferencesDeletedServiceClass, "the class %q is no longer offered", target.class.EntrySpec().ExternalName)
	case leaving(target.wantedPlan):
		return blocked(v1beta1.ReasonReferencesDeletedServicePlan, "the plan %q is no longer offered", target.wantedPlan.EntrySpec().ExternalName)
	}
	return nil
}

func (i *instance) prepare(ctx context.Context, action operation.Action, target brokerTarget) (request, error) {
	switch action {
	case operation.Create:
		return i.provision(ctx, target)
	case operation.Update:
		return i.update(ctx, target)
	}
	return target.deletion, nil
}

func (i *instance) conclude(ctx context.Context, _ *osb.Client, _ brokerTarget, result *osb.Result, outcome operation.Outcome) operation.Outcome {
	status := &i.Status
	status.Unusable = status.Unusable || outcome.Unusable
	if result != nil {
		status.DashboardURL = cmp.Or(printable(result.DashboardURL, maxMessage), status.DashboardURL)
	}
	switch {
	case outcome.State != osb.StateSucceeded:
	case i.record().Current() == operation.Delete:
		status.ProvisionStatus, status.ExternalProperties, status.DashboardURL = v1beta1.NotProvisioned, nil, ""
	default:
		status.ProvisionStatus, status.Unusable = v1beta1.Provisioned, false
		i.accept()
		outcome.Partial = !i.upToDate(ctx)
	}
	return outcome
}

// accept records that the broker has done what it was asked.
func (i *instance) accept() {
	accepted, asked := i.Status.ExternalProperties, i.Status.InProgressProperties
	if accepted != nil && planID(asked) == planID(accepted) && asked.MaintenanceVersion != accepted.MaintenanceVersion {
		accepted.MaintenanceVersion = asked.MaintenanceVersion
		if asked.ParameterChecksum != accepted.ParameterChecksum {
			return // An upgrade sends no parameters, so those of a failed update stay unconfirmed.
		}
	}
	i.Status.ExternalProperties, i.Status.InProgressProperties = asked, nil
}

// upToDate reports whether the broker has accepted all that the spec asks for.
func (i *instance) upToDate(ctx context.Context) bool {
	accepted := i.Status.ExternalProperties
	if i.Generation != i.Status.ObservedGeneration || i.Status.InProgressProperties != nil {
		return false
	}
	set, setErr := i.parameters(ctx)
	_, plan, planErr := lookup.Resolve(ctx, i.c.cache, i.ServiceInstance)
	// Preparing the update meets the same errors, and reports them.
	return setErr == nil && planErr == nil && set.Checksum() == accepted.ParameterChecksum && plan.EntrySpec().ExternalID == planID(accepted)
}
