package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ServiceInstance asks a broker for a service, such as a database.
// +kubebuilder:object:root=true
type ServiceInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what is wanted.
	Spec ServiceInstanceSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status ServiceInstanceStatus `json:"status,omitempty"`
}

// ServiceInstanceList is a list of ServiceInstance objects.
// +kubebuilder:object:root=true
type ServiceInstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ServiceInstance `json:"items"`
}

// ServiceInstanceSpec is the spec of a ServiceInstance.
type ServiceInstanceSpec struct {
	PlanReference      `json:",inline"`
	ResolvedReferences `json:",inline"`
	RequestSpec        `json:",inline"`

	// UpdateRequests is raised to have the instance updated now. A lower number keeps the old one.
	// +optional
	UpdateRequests int64 `json:"updateRequests"`
}

// ServiceInstanceStatus is the status of a ServiceInstance.
type ServiceInstanceStatus struct {
	OperationStatus `json:",inline"`

	// DashboardURL is the broker's web page for the instance.
	DashboardURL string `json:"dashboardURL,omitempty"`
	// InProgressProperties is what the current operation asks for.
	InProgressProperties *ServiceInstancePropertiesState `json:"inProgressProperties,omitempty"`
	// ExternalProperties is what the broker last accepted.
	ExternalProperties *ServiceInstancePropertiesState `json:"externalProperties,omitempty"`
	// ProvisionStatus is Provisioned or NotProvisioned.
	// +optional
	ProvisionStatus ProvisionStatus `json:"provisionStatus"`
	// DeprovisionStatus is NotRequired, Required, Succeeded or Failed.
	// +optional
	DeprovisionStatus CleanupStatus `json:"deprovisionStatus"`
	// DefaultProvisionParameters are the defaults of the class and plan as they were at provisioning.
	DefaultProvisionParameters *runtime.RawExtension `json:"defaultProvisionParameters,omitempty"`
	// Unusable is true if the broker has said that the instance takes no new bindings. It is an extension.
	Unusable bool `json:"unusable,omitempty"`
	// ParametersFromApproval is a digest of the Secrets in spec.parametersFrom as they were when a user
	// last named them or raised spec.updateRequests. Brokers are told if they differ. It is an extension.
	ParametersFromApproval string `json:"parametersFromApproval,omitempty"`
	// UserSpecifiedClassName is the class's kind and the class as the spec gives it. The API server sets it.
	// +optional
	UserSpecifiedClassName string `json:"userSpecifiedClassName"`
	// UserSpecifiedPlanName is the plan as the spec gives it. The API server sets it.
	// +optional
	UserSpecifiedPlanName string `json:"userSpecifiedPlanName"`
}

// ProvisionStatus says whether the broker has made an instance.
type ProvisionStatus string

// The values of [ProvisionStatus].
const (
	Provisioned    ProvisionStatus = "Provisioned"
	NotProvisioned ProvisionStatus = "NotProvisioned"
)

// ServiceInstancePropertiesState records a provision or an update.
type ServiceInstancePropertiesState struct {
	PropertiesState `json:",inline"`

	// ClusterServicePlanExternalName is the broker's name for the plan, if that is cluster-scoped.
	// +optional
	ClusterServicePlanExternalName string `json:"clusterServicePlanExternalName"`
	// ClusterServicePlanExternalID is the broker's ID for the plan, if that is cluster-scoped.
	// +optional
	ClusterServicePlanExternalID string `json:"clusterServicePlanExternalID"`
	// ServicePlanExternalName is the broker's name for the plan, if that is namespaced.
	ServicePlanExternalName string `json:"servicePlanExternalName,omitempty"`
	// ServicePlanExternalID is the broker's ID for the plan, if that is namespaced.
	ServicePlanExternalID string `json:"servicePlanExternalID,omitempty"`
	// MaintenanceVersion is the version of the plan's maintenanceInfo. It is an extension.
	MaintenanceVersion string `json:"maintenanceVersion,omitempty"`
}
