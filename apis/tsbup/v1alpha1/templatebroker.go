package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TemplateBrokerName is the name of a cluster's only TemplateBroker, and of
// the DaemonSet, Service and ClusterServiceBroker that are made for it.
const TemplateBrokerName = "template-service-broker"

// TemplateBroker tells the operator how to deploy the template broker. The
// broker may impersonate any user, so whoever may edit this object is as
// strong as a cluster administrator.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'template-service-broker'",message="a cluster has one TemplateBroker, named template-service-broker"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TemplateBroker struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	// +kubebuilder:default={}
	Spec TemplateBrokerSpec `json:"spec,omitzero"`
	// +optional
	Status TemplateBrokerStatus `json:"status,omitzero"`
}

// IsReady reports whether the broker is usable as its current spec describes it.
func (b *TemplateBroker) IsReady() bool {
	return b.Status.ObservedGeneration == b.Generation && meta.IsStatusConditionTrue(b.Status.Conditions, ConditionReady)
}

// TemplateBrokerSpec is the wanted deployment. Every field is optional.
type TemplateBrokerSpec struct {
	// Components are the parts to deploy. One that is left out is removed.
	// +optional
	// +listType=set
	// +kubebuilder:default={server,registration,starter-templates}
	Components []Component `json:"components,omitzero"`

	// TemplateNamespaces are the namespaces whose Templates are service classes.
	// Of two Templates with one name, the earlier namespace's keeps the name.
	// +optional
	// +listType=set
	// +kubebuilder:default={templates,openshift}
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	TemplateNamespaces []string `json:"templateNamespaces,omitzero"`

	// Image is the broker's image. The default is the operator's own.
	// +optional
	Image string `json:"image,omitempty"`

	// NodeSelector limits the nodes that run a broker. By default all do.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// LogLevel is the broker's verbosity. From 2 it logs every request.
	// Levels above 6 are refused, because they would log the bodies of Secrets.
	// +optional
	// +kubebuilder:default=0
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=6
	LogLevel int32 `json:"logLevel,omitempty"`
}

// Component is a part of the broker's deployment.
// +kubebuilder:validation:Enum=server;registration;starter-templates
type Component string

const (
	// ComponentServer is the broker's DaemonSet, Service and configuration.
	ComponentServer Component = "server"
	// ComponentRegistration is the ClusterServiceBroker and its credentials.
	ComponentRegistration Component = "registration"
	// ComponentStarterTemplates is tsbup's own Templates, in the namespace "templates".
	ComponentStarterTemplates Component = "starter-templates"
)

// TemplateBrokerStatus is what the operator last saw.
type TemplateBrokerStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions has Ready, and one condition for each wanted component.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// StarterTemplates are those that were installed once. One that a user has
	// removed since is not brought back while it is listed here.
	// +optional
	// +listType=set
	StarterTemplates []string `json:"starterTemplates,omitempty"`
}

// The types of a TemplateBroker's conditions.
const (
	// ConditionReady is true when the conditions of all wanted components are.
	ConditionReady = "Ready"
	// ConditionServing is true when the wanted image and configuration answer requests.
	ConditionServing = "Serving"
	// ConditionRegistered is true when the catalog has a class for every Template.
	ConditionRegistered = "Registered"
	// ConditionStartersInstalled is true when the starter templates were installed.
	ConditionStartersInstalled = "StartersInstalled"
)

// TemplateBrokerList is a list of TemplateBrokers.
//
// +kubebuilder:object:root=true
type TemplateBrokerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TemplateBroker `json:"items"`
}
