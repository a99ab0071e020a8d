package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// RequestSpec is what instances and bindings share in what they ask of a broker.
type RequestSpec struct {
	// Parameters is a JSON object for the broker. Put secret values in parametersFrom.
	Parameters *runtime.RawExtension `json:"parameters,omitempty"`
	// ParametersFrom adds parameters from Secrets. No parameter may be given twice.
	// +listType=atomic
	ParametersFrom []ParametersFromSource `json:"parametersFrom,omitempty"`
	// ExternalID is the ID by which the broker knows it: by default the object's UID. It cannot be changed.
	// An ID that is given may name something in use, so a failed request never has it deleted.
	// +optional
	ExternalID string `json:"externalID"`
	// UserInfo is who last changed the spec, or deleted the object. Only the API server sets it.
	UserInfo *UserInfo `json:"userInfo,omitempty"`
}

// ParametersFromSource is a source of parameters.
type ParametersFromSource struct {
	// SecretKeyRef names a value that is a JSON object.
	SecretKeyRef *SecretKeyReference `json:"secretKeyRef,omitempty"`
}

// UserInfo is the user on whose behalf the broker is called.
type UserInfo struct {
	// Username is the user's name.
	// +optional
	Username string `json:"username"`
	// UID tells apart users who have had the same name.
	// +optional
	UID string `json:"uid"`
	// Groups are the groups that the user is in.
	// +listType=atomic
	Groups []string `json:"groups,omitempty"`
	// Extra is what else the authenticator knows of the user.
	Extra map[string][]string `json:"extra,omitempty"`
}

// OperationStatus is what instances and bindings share in their status.
type OperationStatus struct {
	// Conditions are of the types Ready, Stalled, Failed and OrphanMitigation.
	// +optional
	// +listType=atomic
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// CurrentOperation is what is being asked of the broker, if anything.
	CurrentOperation Operation `json:"currentOperation,omitempty"`
	// OperationStartTime is when the current operation began.
	OperationStartTime *metav1.Time `json:"operationStartTime,omitempty"`
	// AsyncOpInProgress is true while the broker is polled for the result.
	// +optional
	AsyncOpInProgress bool `json:"asyncOpInProgress"`
	// LastOperation is the broker's token for the operation that is polled.
	LastOperation string `json:"lastOperation,omitempty"`
	// OrphanMitigationInProgress is true while what a failed request may have left is deleted.
	// +optional
	OrphanMitigationInProgress bool `json:"orphanMitigationInProgress"`
	// ObservedGeneration is the last generation on which work began.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`
	// ReconciledGeneration is the last generation on which work ended.
	// +optional
	ReconciledGeneration int64 `json:"reconciledGeneration"`
	// LastConditionState sums up the conditions. The API server sets it.
	// +optional
	LastConditionState string `json:"lastConditionState"`
}

// Operation is a request to a broker.
type Operation string

// The operations on instances and on bindings.
const (
	OperationProvision   Operation = "Provision"
	OperationUpdate      Operation = "Update"
	OperationDeprovision Operation = "Deprovision"
	OperationBind        Operation = "Bind"
	OperationUnbind      Operation = "Unbind"
)

// CleanupStatus says whether the broker must be told when an instance or binding is deleted.
type CleanupStatus string

// The values of [CleanupStatus].
const (
	CleanupNotRequired CleanupStatus = "NotRequired"
	CleanupRequired    CleanupStatus = "Required"
	CleanupSucceeded   CleanupStatus = "Succeeded"
	CleanupFailed      CleanupStatus = "Failed"
)

// PropertiesState records a request to a broker.
type PropertiesState struct {
	// Parameters are those that were sent, with "<redacted>" for values from Secrets.
	Parameters *runtime.RawExtension `json:"parameters,omitempty"`
	// ParameterChecksum is the SHA-256 of the parameters as they were sent.
	ParameterChecksum string `json:"parameterChecksum,omitempty"`
	// UserInfo is the user on whose behalf they were sent.
	UserInfo *UserInfo `json:"userInfo,omitempty"`
}
