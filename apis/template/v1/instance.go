package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// TemplateInstance is the broker's record of one service instance, and the
// owner of the instance's objects. Only the broker writes it, spec and status
// at once, so there is no status subresource.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Instance",type=string,JSONPath=`.spec.instanceName`
// +kubebuilder:printcolumn:name="Template",type=string,JSONPath=`.spec.template.metadata.name`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TemplateInstance struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec TemplateInstanceSpec `json:"spec"`
	// +optional
	Status TemplateInstanceStatus `json:"status,omitzero"`
}

// TemplateInstanceSpec is what was asked for, and by whom.
type TemplateInstanceSpec struct {
	// InstanceID is the Open Service Broker API's ID of the instance.
	InstanceID string `json:"instanceID"`

	// InstanceName is the platform's name for the instance, if it gave one.
	// +optional
	InstanceName string `json:"instanceName,omitempty"`

	// Template is a copy, so that the original may change or go.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Template Template `json:"template"`

	// Secret holds the parameters' values and the objects made from them.
	// +optional
	Secret *SecretReference `json:"secret,omitempty"`

	// Requester asked for the latest operation, which is done in their name.
	Requester Requester `json:"requester"`
}

// SecretReference names an immutable Secret. The UID tells it from a replacement.
type SecretReference struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
}

// Requester is a user as the cluster authenticated them.
type Requester struct {
	Username string `json:"username"`
	// +optional
	UID string `json:"uid,omitempty"`
	// +optional
	Groups []string `json:"groups,omitempty"`
	// +optional
	Extra map[string][]string `json:"extra,omitempty"`
}

// TemplateInstanceStatus is how far the broker has come.
type TemplateInstanceStatus struct {
	// Conditions has Ready and, after a failed provision, InstantiateFailure.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Operation is the latest operation, finished or not.
	// +optional
	Operation Operation `json:"operation,omitzero"`

	// Objects are listed before they are made, and get their UID afterwards.
	// +optional
	Objects []InstanceObject `json:"objects,omitempty"`

	// Bindings are those that the platform holds.
	// +optional
	// +listType=map
	// +listMapKey=id
	Bindings []InstanceBinding `json:"bindings,omitempty"`
}

// The types of a TemplateInstance's conditions.
const (
	ConditionReady              = "Ready"
	ConditionInstantiateFailure = "InstantiateFailure"
)

// Operation is a provision, an update or a deprovision.
type Operation struct {
	Type      OperationType `json:"type"`
	Phase     Phase         `json:"phase"`
	StartTime metav1.Time   `json:"startTime"`
}

// OperationType says what an operation does.
type OperationType string

// The types of operation.
const (
	OperationProvision   OperationType = "Provision"
	OperationUpdate      OperationType = "Update"
	OperationDeprovision OperationType = "Deprovision"
)

// Phase is the step that an operation is at.
type Phase string

const (
	// PhasePending has made nothing yet, and starts over if the request is repeated.
	PhasePending Phase = "Pending"
	// PhaseApplying makes and changes the objects.
	PhaseApplying Phase = "Applying"
	// PhaseWaiting waits for the objects to be ready.
	PhaseWaiting Phase = "Waiting"
	// PhaseRemoving deletes the objects, to deprovision or after a failed provision.
	PhaseRemoving Phase = "Removing"
	// PhaseSucceeded is final.
	PhaseSucceeded Phase = "Succeeded"
	// PhaseFailed is final.
	PhaseFailed Phase = "Failed"
)

// InstanceObject is one object of an instance.
type InstanceObject struct {
	Ref ObjectReference `json:"ref"`
	// Exposed is true if bindings take credentials from the object.
	// +optional
	Exposed bool `json:"exposed,omitempty"`
}

// ObjectReference identifies an object.
type ObjectReference struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
	// +optional
	UID types.UID `json:"uid,omitempty"`
}

// InstanceBinding is one binding to an instance.
type InstanceBinding struct {
	// ID is the Open Service Broker API's ID of the binding.
	ID string `json:"id"`
	// Requester is the user as whom its credentials are read.
	Requester Requester `json:"requester"`
}

// TemplateInstanceList is a list of template instances.
//
// +kubebuilder:object:root=true
type TemplateInstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TemplateInstance `json:"items"`
}
