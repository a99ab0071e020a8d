package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ServiceName is a name for a ClusterServiceClass that outlives the broker's own.
// +kubebuilder:object:root=true
type ServiceName struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what the name stands for.
	Spec ServiceNameSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status NameStatus `json:"status,omitempty"`
}

// ServiceNameList is a list of ServiceName objects.
// +kubebuilder:object:root=true
type ServiceNameList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ServiceName `json:"items"`
}

// PlanName is a name for a ClusterServicePlan that outlives the broker's own.
// +kubebuilder:object:root=true
type PlanName struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what the name stands for.
	Spec PlanNameSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status NameStatus `json:"status,omitempty"`
}

// PlanNameList is a list of PlanName objects.
// +kubebuilder:object:root=true
type PlanNameList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PlanName `json:"items"`
}

// ServiceNameSpec is the spec of a ServiceName.
type ServiceNameSpec struct {
	// ServiceGUID is the broker's ID for the service.
	ServiceGUID string `json:"serviceGUID"`
}

// PlanNameSpec is the spec of a PlanName.
type PlanNameSpec struct {
	// ServiceName names the ServiceName of the plan's service.
	ServiceName string `json:"serviceName"`
	// PlanGUID is the broker's ID for the plan.
	PlanGUID string `json:"planGUID"`
}

// NameStatus is the status of a ServiceName or a PlanName.
type NameStatus struct {
	// BrokerName names the ClusterServiceBroker that offers, or last offered, the ID.
	BrokerName string `json:"brokerName,omitempty"`
	// ExternalName is what that broker calls, or last called, the ID.
	ExternalName string `json:"externalName,omitempty"`
	// RemovedFromBrokerCatalog is true while the name is soft-deleted: the broker
	// has dropped the ID, so new instances are refused.
	RemovedFromBrokerCatalog bool `json:"removedFromBrokerCatalog,omitempty"`
	// Conditions are of the types Ready and GUIDChanged.
	// +listType=atomic
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// ObservedGeneration is the generation that the condition Ready is about. The API server sets it.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`
}

// The types of a name's conditions.
const (
	// ConditionReady is true while a broker offers the ID.
	ConditionReady = "Ready"
	// ConditionGUIDChanged records, in its message, the old ID and the new.
	ConditionGUIDChanged = "GUIDChanged"
)

// The reasons of a name's conditions.
const (
	ReasonInBrokerCatalog          = "InBrokerCatalog"
	ReasonRemovedFromBrokerCatalog = "RemovedFromBrokerCatalog"
	ReasonNotInAnyCatalog          = "NotInAnyCatalog"
	ReasonReplacedByBroker         = "ReplacedByBroker"
)
