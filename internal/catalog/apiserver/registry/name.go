package registry

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
)

func serviceNameRules() rules {
	return rulesFor[*v1alpha1.ServiceName]{
		summarize: func(n *v1alpha1.ServiceName) { n.Status.ObservedGeneration = readyGeneration(n.Status.Conditions) },
		columns: []column[*v1alpha1.ServiceName]{
			{"GUID", func(n *v1alpha1.ServiceName) string { return n.Spec.ServiceGUID }},
			{"Broker", func(n *v1alpha1.ServiceName) string { return n.Status.BrokerName }},
			{"Status", func(n *v1alpha1.ServiceName) string { return nameState(n.Status) }},
		},
	}.untyped()
}

func planNameRules() rules {
	return rulesFor[*v1alpha1.PlanName]{
		summarize: func(n *v1alpha1.PlanName) { n.Status.ObservedGeneration = readyGeneration(n.Status.Conditions) },
		columns: []column[*v1alpha1.PlanName]{
			{"Service", func(n *v1alpha1.PlanName) string { return n.Spec.ServiceName }},
			{"GUID", func(n *v1alpha1.PlanName) string { return n.Spec.PlanGUID }},
			{"Status", func(n *v1alpha1.PlanName) string { return nameState(n.Status) }},
		},
	}.untyped()
}

func nameState(status v1alpha1.NameStatus) string {
	switch {
	case status.RemovedFromBrokerCatalog:
		return v1alpha1.ReasonRemovedFromBrokerCatalog
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady):
		return v1alpha1.ConditionReady
	}
	return ""
}
