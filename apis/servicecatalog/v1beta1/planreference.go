package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PlanReference is how a user picks a class and a plan: one field for each, in
// the same style and scope, or a selector in place of either. Without a plan,
// the class's only or default plan is taken. The class cannot be changed.
type PlanReference struct {
	// ClusterServiceClassExternalName is a ServiceName, or the broker's name for a ClusterServiceClass.
	ClusterServiceClassExternalName string `json:"clusterServiceClassExternalName,omitempty"`
	// ClusterServicePlanExternalName is a PlanName, or the broker's name for a ClusterServicePlan.
	ClusterServicePlanExternalName string `json:"clusterServicePlanExternalName,omitempty"`
	// ClusterServiceClassExternalID is the broker's ID for a ClusterServiceClass.
	ClusterServiceClassExternalID string `json:"clusterServiceClassExternalID,omitempty"`
	// ClusterServicePlanExternalID is the broker's ID for a ClusterServicePlan.
	ClusterServicePlanExternalID string `json:"clusterServicePlanExternalID,omitempty"`
	// ClusterServiceClassName is the object name of a ClusterServiceClass.
	ClusterServiceClassName string `json:"clusterServiceClassName,omitempty"`
	// ClusterServicePlanName is the object name of a ClusterServicePlan.
	ClusterServicePlanName string `json:"clusterServicePlanName,omitempty"`

	// ServiceClassExternalName is the broker's name for a ServiceClass.
	ServiceClassExternalName string `json:"serviceClassExternalName,omitempty"`
	// ServicePlanExternalName is the broker's name for a ServicePlan.
	ServicePlanExternalName string `json:"servicePlanExternalName,omitempty"`
	// ServiceClassExternalID is the broker's ID for a ServiceClass.
	ServiceClassExternalID string `json:"serviceClassExternalID,omitempty"`
	// ServicePlanExternalID is the broker's ID for a ServicePlan.
	ServicePlanExternalID string `json:"servicePlanExternalID,omitempty"`
	// ServiceClassName is the object name of a ServiceClass.
	ServiceClassName string `json:"serviceClassName,omitempty"`
	// ServicePlanName is the object name of a ServicePlan.
	ServicePlanName string `json:"servicePlanName,omitempty"`

	// ClassSelector picks a class of either scope by its labels: the only match,
	// or the one annotated servicecatalog.k8s.io/is-default-class. It is an extension.
	ClassSelector *metav1.LabelSelector `json:"classSelector,omitempty"`
	// PlanSelector picks one of the class's plans by its labels: the only match,
	// or the one annotated servicecatalog.k8s.io/is-default-plan. It is an extension.
	PlanSelector *metav1.LabelSelector `json:"planSelector,omitempty"`
}

// ResolvedReferences records the class and plan that a [PlanReference] came to.
// Only the controller sets it.
type ResolvedReferences struct {
	// ClusterServiceClassRef names the class, if it is cluster-scoped. Only the controller sets it.
	ClusterServiceClassRef *LocalObjectReference `json:"clusterServiceClassRef,omitempty"`
	// ClusterServicePlanRef names the plan, if it is cluster-scoped. Only the controller sets it.
	ClusterServicePlanRef *LocalObjectReference `json:"clusterServicePlanRef,omitempty"`
	// ServiceClassRef names the class, if it is namespaced. Only the controller sets it.
	ServiceClassRef *LocalObjectReference `json:"serviceClassRef,omitempty"`
	// ServicePlanRef names the plan, if it is namespaced. Only the controller sets it.
	ServicePlanRef *LocalObjectReference `json:"servicePlanRef,omitempty"`
}
