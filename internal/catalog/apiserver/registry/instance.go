package registry

import (
	"cmp"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/validation"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

func instanceRules() rules {
	return rulesFor[*v1beta1.ServiceInstance]{
		create:    createInstance,
		update:    updateInstance,
		summarize: summarizeInstance,
		columns: []column[*v1beta1.ServiceInstance]{
			{"Class", func(i *v1beta1.ServiceInstance) string { return i.Status.UserSpecifiedClassName }},
			{"Plan", func(i *v1beta1.ServiceInstance) string { return i.Status.UserSpecifiedPlanName }},
			{"Status", func(i *v1beta1.ServiceInstance) string { return i.Status.LastConditionState }},
		},
		categories: []string{"all"},
	}.untyped()
}

func createInstance(c caller, instance *v1beta1.ServiceInstance) {
	createRequest(c, instance)
	instance.Status.ProvisionStatus = v1beta1.NotProvisioned
	instance.Status.DeprovisionStatus = v1beta1.CleanupNotRequired
}

func updateInstance(c caller, instance, old *v1beta1.ServiceInstance) {
	updateRequest(instance, old)
	spec := &instance.Spec
	// To refuse a manifest's stale count would have `kubectl apply --force` delete the instance.
	spec.UpdateRequests = max(spec.UpdateRequests, old.Spec.UpdateRequests)
	if c.controller {
		return
	}

	// What is left out stays: a selector that the client does not know, or a plan that was filled in.
	if len(lookup.ClassChoices(&spec.PlanReference)) == 0 {
		keep(&spec.ClassSelector, old.Spec.ClassSelector)
	}
	if _, plan := lookup.Specified(&spec.PlanReference); plan == "" {
		lookup.CopyPlan(&spec.PlanReference, &old.Spec.PlanReference)
	}

	spec.ResolvedReferences = old.Spec.ResolvedReferences
	if !validation.Same(spec.PlanReference, old.Spec.PlanReference) {
		spec.ClusterServicePlanRef, spec.ServicePlanRef = nil, nil
	}
	if validation.SpecChanged(instance, old) && old.DeletionTimestamp == nil { // A deprovision stays in the deleter's name.
		spec.UserInfo = c.user
	}
}

func summarizeInstance(instance *v1beta1.ServiceInstance) {
	status, ref := &instance.Status, &instance.Spec.PlanReference
	summarizeOperation(&status.OperationStatus)

	kind := "ClusterServiceClass"
	if choices := lookup.ClassChoices(ref); instance.Spec.ServiceClassRef != nil || len(choices) > 0 && choices[0].Namespaced {
		kind = "ServiceClass"
	}
	class, plan := lookup.Specified(ref)
	status.UserSpecifiedClassName, status.UserSpecifiedPlanName = kind+"/"+class, plan
	if accepted := status.ExternalProperties; plan == "" && accepted != nil {
		status.UserSpecifiedPlanName = cmp.Or(accepted.ClusterServicePlanExternalName, accepted.ServicePlanExternalName)
	}
}
