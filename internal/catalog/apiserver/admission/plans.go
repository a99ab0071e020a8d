package admission

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/warning"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/validation"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// resolveClassAndPlan records a new instance's class and plan, in place of any that the user
// sent, and names the plan if the user did not. What is not there yet, the controller picks later.
func (p *Plugin) resolveClassAndPlan(ctx context.Context, a admission.Attributes) error {
	instance, ok := a.GetObject().(*v1beta1.ServiceInstance)
	if !ok || a.GetOperation() != admission.Create {
		return nil
	}
	instance.Spec.ResolvedReferences = v1beta1.ResolvedReferences{}
	ref := &instance.Spec.PlanReference
	unresolved := &v1beta1.ServiceInstance{Spec: v1beta1.ServiceInstanceSpec{PlanReference: *ref}}
	unresolved.Namespace = a.GetNamespace()
	class, plan, err := lookup.Resolve(ctx, p.catalog, unresolved)
	if err != nil {
		return nil // planIsOnOffer meets it again, once the instance is known to be valid.
	}
	lookup.SetRefs(instance, class, plan)
	if _, named := lookup.Specified(ref); named == "" && len(lookup.ClassChoices(ref)) == 1 {
		lookup.SetPlan(ref, plan)
	}
	return nil
}

// planIsOnOffer refuses a new instance whose class or plan was removed, or is ambiguous.
func (p *Plugin) planIsOnOffer(ctx context.Context, a admission.Attributes) error {
	instance, ok := a.GetObject().(*v1beta1.ServiceInstance)
	if !ok || a.GetOperation() != admission.Create {
		return nil
	}
	if _, plan := lookup.Refs(instance); plan.Name != "" {
		return nil
	}
	_, _, err := lookup.Resolve(ctx, p.catalog, instance)
	return judge(ctx, err)
}

// planMayChange refuses to move an instance off the plan that its broker last
// accepted, unless the broker allows that. Until it has accepted one, a wrong plan can be put right.
func (p *Plugin) planMayChange(ctx context.Context, a admission.Attributes) error {
	instance, ok := a.GetObject().(*v1beta1.ServiceInstance)
	if !ok || a.GetOperation() != admission.Update ||
		validation.Same(instance.Spec.PlanReference, a.GetOldObject().(*v1beta1.ServiceInstance).Spec.PlanReference) {
		return nil
	}
	class, err := lookup.Class(ctx, p.catalog, instance)
	if err != nil {
		return judge(ctx, err)
	}
	wanted, err := lookup.Plan(ctx, p.catalog, instance, class)
	if err := judge(ctx, err); err != nil {
		return err
	}
	accepted := instance.Status.ExternalProperties
	if accepted == nil && instance.Status.AsyncOpInProgress && !instance.Status.OrphanMitigationInProgress {
		accepted = instance.Status.InProgressProperties // The broker is making it, so the change would be an update.
	}
	if accepted == nil {
		return nil
	}
	currentID := cmp.Or(accepted.ClusterServicePlanExternalID, accepted.ServicePlanExternalID)
	if wanted != nil && wanted.EntrySpec().ExternalID == currentID {
		return nil
	}

	plans, err := lookup.PlansOf(ctx, p.catalog, class)
	if err != nil {
		return err
	}
	updatable := class.ClassSpec().PlanUpdatable
	for _, plan := range plans {
		if spec := plan.PlanSpec(); spec.ExternalID == currentID && spec.PlanUpdatable != nil {
			updatable = *spec.PlanUpdatable
		}
	}
	if !updatable {
		return refuse("the class %q does not allow a change from the plan %q", class.EntrySpec().ExternalName,
			cmp.Or(accepted.ClusterServicePlanExternalName, accepted.ServicePlanExternalName))
	}
	return nil
}

// judge turns the outcome of a look-up into a verdict. What is merely missing
// gets a warning, since manifests are often applied before their broker is registered.
func judge(ctx context.Context, err error) error {
	switch unresolved, ok := errors.AsType[*lookup.Error](err); {
	case !ok:
		return err
	case unresolved.Missing():
		warning.AddWarning(ctx, "", unresolved.Message+"; the instance will wait for it")
		return nil
	default:
		return refusal{err}
	}
}
