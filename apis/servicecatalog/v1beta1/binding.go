package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ServiceBinding asks for credentials to a ServiceInstance, in a Secret.
// +kubebuilder:object:root=true
type ServiceBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what is wanted. It cannot be changed.
	Spec ServiceBindingSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status ServiceBindingStatus `json:"status,omitempty"`
}

// ServiceBindingList is a list of ServiceBinding objects.
// +kubebuilder:object:root=true
type ServiceBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ServiceBinding `json:"items"`
}

// ServiceBindingSpec is the spec of a ServiceBinding.
type ServiceBindingSpec struct {
	// InstanceRef names an instance in the same namespace.
	InstanceRef LocalObjectReference `json:"instanceRef"`

	RequestSpec `json:",inline"`

	// SecretName names the Secret to make: by default, as the binding is named.
	SecretName string `json:"secretName,omitempty"`
	// SecretTransforms change the credentials, in order, before they are stored.
	// +listType=atomic
	SecretTransforms []SecretTransform `json:"secretTransforms,omitempty"`
}

// ServiceBindingStatus is the status of a ServiceBinding.
type ServiceBindingStatus struct {
	OperationStatus `json:",inline"`

	// InProgressProperties is what the current operation asks for.
	InProgressProperties *PropertiesState `json:"inProgressProperties,omitempty"`
	// ExternalProperties is what the broker accepted.
	ExternalProperties *PropertiesState `json:"externalProperties,omitempty"`
	// UnbindStatus is NotRequired, Required, Succeeded or Failed.
	// +optional
	UnbindStatus CleanupStatus `json:"unbindStatus"`
	// DefaultBindParameters are the defaults of the class and plan as they were at binding. It is an extension.
	DefaultBindParameters *runtime.RawExtension `json:"defaultBindParameters,omitempty"`
	// DefaultSecretTransforms are those of the class and plan as they were at binding. It is an extension.
	// +listType=atomic
	DefaultSecretTransforms []SecretTransform `json:"defaultSecretTransforms,omitempty"`
	// AwaitingCredentials is true between the end of an asynchronous bind and the fetch of its credentials. It is an extension.
	AwaitingCredentials bool `json:"awaitingCredentials,omitempty"`
	// Binding names the Secret once it is written, which makes this a provisioned service
	// of servicebinding.io. The API server sets it. It is an extension.
	Binding *LocalObjectReference `json:"binding,omitempty"`
}

// SecretTransform is one change to a binding's credentials. Exactly one field is set.
type SecretTransform struct {
	// RenameKey renames a key, if it is there.
	RenameKey *RenameKeyTransform `json:"renameKey,omitempty"`
	// AddKey sets a key.
	AddKey *AddKeyTransform `json:"addKey,omitempty"`
	// AddKeysFrom copies every key of a Secret, which whoever sets it must be allowed to read.
	AddKeysFrom *AddKeysFromTransform `json:"addKeysFrom,omitempty"`
	// RemoveKey drops a key.
	RemoveKey *RemoveKeyTransform `json:"removeKey,omitempty"`
}

// RenameKeyTransform renames a key.
type RenameKeyTransform struct {
	// From is the broker's key.
	From string `json:"from"`
	// To is the key in the Secret.
	To string `json:"to"`
}

// AddKeyTransform sets a key, from the first given of jsonPathExpression, stringValue and value.
type AddKeyTransform struct {
	// Key is the key to set.
	Key string `json:"key"`
	// Value is a value in base64.
	Value []byte `json:"value,omitempty"`
	// StringValue is a value as text.
	StringValue *string `json:"stringValue,omitempty"`
	// JSONPathExpression, such as "{.host}:{.port}", is evaluated over the credentials so far.
	JSONPathExpression *string `json:"jsonPathExpression,omitempty"`
}

// AddKeysFromTransform copies every key of a Secret.
type AddKeysFromTransform struct {
	// SecretRef names the Secret. Its namespace defaults to that of the object that holds the transform.
	SecretRef *ObjectReference `json:"secretRef,omitempty"`
}

// RemoveKeyTransform drops a key.
type RemoveKeyTransform struct {
	// Key is the key to drop.
	Key string `json:"key"`
}
