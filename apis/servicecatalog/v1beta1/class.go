package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterServiceClass is a service that a ClusterServiceBroker offers.
// +kubebuilder:object:root=true
type ClusterServiceClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the service.
	Spec ClusterServiceClassSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status CatalogEntryStatus `json:"status,omitempty"`
}

// ClusterServiceClassList is a list of ClusterServiceClass objects.
// +kubebuilder:object:root=true
type ClusterServiceClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterServiceClass `json:"items"`
}

// ServiceClass is a service that a ServiceBroker offers.
// +kubebuilder:object:root=true
type ServiceClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the service.
	Spec ServiceClassSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status CatalogEntryStatus `json:"status,omitempty"`
}

// ServiceClassList is a list of ServiceClass objects.
// +kubebuilder:object:root=true
type ServiceClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ServiceClass `json:"items"`
}

// CommonServiceClassSpec is what the specs of both kinds of class share.
type CommonServiceClassSpec struct {
	CatalogEntrySpec `json:",inline"`

	// Bindable says whether instances can be bound. A plan may override it.
	// +optional
	Bindable bool `json:"bindable"`
	// BindingRetrievable says whether the broker hands out a binding's credentials again.
	// +optional
	BindingRetrievable bool `json:"bindingRetrievable"`
	// PlanUpdatable says whether an instance may change its plan. A plan may override it.
	// +optional
	PlanUpdatable bool `json:"planUpdatable"`
	// InstancesRetrievable says whether the broker can be asked about an instance. It is an extension.
	InstancesRetrievable bool `json:"instancesRetrievable,omitempty"`
	// AllowContextUpdates says whether the broker takes updates of the context alone. It is an extension.
	AllowContextUpdates bool `json:"allowContextUpdates,omitempty"`
	// Tags are the service's traits. Each becomes a label tags.servicecatalog.k8s.io/TAG=true.
	// +listType=atomic
	Tags []string `json:"tags,omitempty"`
	// Requires lists permissions that the service needs on Cloud Foundry. It has no effect here.
	// +listType=atomic
	Requires []string `json:"requires,omitempty"`
}

// ClusterServiceClassSpec is the spec of a ClusterServiceClass.
type ClusterServiceClassSpec struct {
	CommonServiceClassSpec `json:",inline"`

	// ClusterServiceBrokerName names the broker. It cannot be changed.
	ClusterServiceBrokerName string `json:"clusterServiceBrokerName"`
}

// ServiceClassSpec is the spec of a ServiceClass.
type ServiceClassSpec struct {
	CommonServiceClassSpec `json:",inline"`

	// ServiceBrokerName names the broker. It cannot be changed.
	ServiceBrokerName string `json:"serviceBrokerName"`
}
