package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ClusterServicePlan is one way to have a ClusterServiceClass.
// +kubebuilder:object:root=true
type ClusterServicePlan struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the plan.
	Spec ClusterServicePlanSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status CatalogEntryStatus `json:"status,omitempty"`
}

// ClusterServicePlanList is a list of ClusterServicePlan objects.
// +kubebuilder:object:root=true
type ClusterServicePlanList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterServicePlan `json:"items"`
}

// ServicePlan is one way to have a ServiceClass.
// +kubebuilder:object:root=true
type ServicePlan struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the plan.
	Spec ServicePlanSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status CatalogEntryStatus `json:"status,omitempty"`
}

// ServicePlanList is a list of ServicePlan objects.
// +kubebuilder:object:root=true
type ServicePlanList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ServicePlan `json:"items"`
}

// CommonServicePlanSpec is what the specs of both kinds of plan share.
type CommonServicePlanSpec struct {
	CatalogEntrySpec `json:",inline"`

	// Bindable overrides the class's, if set.
	Bindable *bool `json:"bindable,omitempty"`
	// Free says whether the plan costs nothing.
	// +optional
	Free bool `json:"free"`
	// InstanceCreateParameterSchema is the JSON schema of the parameters of a provision.
	InstanceCreateParameterSchema *runtime.RawExtension `json:"instanceCreateParameterSchema,omitempty"`
	// InstanceUpdateParameterSchema is the JSON schema of the parameters of an update.
	InstanceUpdateParameterSchema *runtime.RawExtension `json:"instanceUpdateParameterSchema,omitempty"`
	// ServiceBindingCreateParameterSchema is the JSON schema of the parameters of a bind.
	ServiceBindingCreateParameterSchema *runtime.RawExtension `json:"serviceBindingCreateParameterSchema,omitempty"`
	// ServiceBindingCreateResponseSchema is the JSON schema of a binding's credentials.
	ServiceBindingCreateResponseSchema *runtime.RawExtension `json:"serviceBindingCreateResponseSchema,omitempty"`
	// PlanUpdatable overrides the class's, if set, for instances that are on this plan. It is an extension.
	PlanUpdatable *bool `json:"planUpdatable,omitempty"`
	// MaximumPollingDuration is how long an asynchronous operation may take. It is an extension.
	MaximumPollingDuration *metav1.Duration `json:"maximumPollingDuration,omitempty"`
	// MaintenanceInfo is the version of what the plan deploys. It is an extension.
	MaintenanceInfo *MaintenanceInfo `json:"maintenanceInfo,omitempty"`
}

// MaintenanceInfo is the version of what a plan deploys.
type MaintenanceInfo struct {
	// Version is a semantic version.
	Version string `json:"version"`
	// Description says what the version changes.
	Description string `json:"description,omitempty"`
}

// ClusterServicePlanSpec is the spec of a ClusterServicePlan.
type ClusterServicePlanSpec struct {
	CommonServicePlanSpec `json:",inline"`

	// ClusterServiceBrokerName names the broker. It cannot be changed.
	ClusterServiceBrokerName string `json:"clusterServiceBrokerName"`
	// ClusterServiceClassRef names the class that the plan belongs to.
	ClusterServiceClassRef LocalObjectReference `json:"clusterServiceClassRef"`
}

// ServicePlanSpec is the spec of a ServicePlan.
type ServicePlanSpec struct {
	CommonServicePlanSpec `json:",inline"`

	// ServiceBrokerName names the broker. It cannot be changed.
	ServiceBrokerName string `json:"serviceBrokerName"`
	// ServiceClassRef names the class that the plan belongs to.
	ServiceClassRef LocalObjectReference `json:"serviceClassRef"`
}
