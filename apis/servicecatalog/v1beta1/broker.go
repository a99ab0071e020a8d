package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterServiceBroker registers an Open Service Broker for every namespace.
// +kubebuilder:object:root=true
type ClusterServiceBroker struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says how to reach the broker.
	Spec ClusterServiceBrokerSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status ServiceBrokerStatus `json:"status,omitempty"`
}

// ClusterServiceBrokerList is a list of ClusterServiceBroker objects.
// +kubebuilder:object:root=true
type ClusterServiceBrokerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterServiceBroker `json:"items"`
}

// ServiceBroker registers an Open Service Broker for its own namespace.
// +kubebuilder:object:root=true
type ServiceBroker struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says how to reach the broker.
	Spec ServiceBrokerSpec `json:"spec,omitempty"`
	// Status is what the controller has observed.
	Status ServiceBrokerStatus `json:"status,omitempty"`
}

// ServiceBrokerList is a list of ServiceBroker objects.
// +kubebuilder:object:root=true
type ServiceBrokerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ServiceBroker `json:"items"`
}

// CommonServiceBrokerSpec is what the specs of both kinds of broker share.
type CommonServiceBrokerSpec struct {
	// URL is the broker's address, without /v2.
	URL string `json:"url"`
	// InsecureSkipTLSVerify accepts any certificate from the broker. Prefer caBundle.
	InsecureSkipTLSVerify bool `json:"insecureSkipTLSVerify,omitempty"`
	// CABundle holds the PEM certificates against which the broker's is checked.
	CABundle []byte `json:"caBundle,omitempty"`
	// RelistBehavior is Duration (the default), to fetch the catalog at intervals, or Manual.
	// +optional
	RelistBehavior RelistBehavior `json:"relistBehavior"`
	// RelistDuration is the interval between fetches. Unset, it is the controller's default.
	RelistDuration *metav1.Duration `json:"relistDuration,omitempty"`
	// RelistRequests is raised to have the catalog fetched now. An update with a lower number keeps the old one.
	// +optional
	RelistRequests int64 `json:"relistRequests"`
	// CatalogRestrictions limits which of the broker's services and plans are listed.
	CatalogRestrictions *CatalogRestrictions `json:"catalogRestrictions,omitempty"`
	// UpdateParameters says which of an instance's parameters an update sends: All (the default),
	// or Changed, for a broker that refuses to be sent one that cannot change. It is an extension.
	UpdateParameters UpdateParameters `json:"updateParameters,omitempty"`
}

// UpdateParameters says which parameters a broker is sent in an update.
type UpdateParameters string

// The values of [UpdateParameters].
const (
	UpdateParametersAll     UpdateParameters = "All"
	UpdateParametersChanged UpdateParameters = "Changed"
)

// RelistBehavior says when a broker's catalog is fetched again.
type RelistBehavior string

// The values of [RelistBehavior].
const (
	RelistBehaviorDuration RelistBehavior = "Duration"
	RelistBehaviorManual   RelistBehavior = "Manual"
)

// CatalogRestrictions holds conditions in the syntax of label selectors, all of which must hold.
type CatalogRestrictions struct {
	// ServiceClass may test name, spec.externalName and spec.externalID.
	// +listType=atomic
	ServiceClass []string `json:"serviceClass,omitempty"`
	// ServicePlan may also test spec.free, and spec.clusterServiceClass.name or spec.serviceClass.name.
	// +listType=atomic
	ServicePlan []string `json:"servicePlan,omitempty"`
}

// The keys that [CatalogRestrictions] may test, besides [FieldExternalName] and [FieldExternalID].
const (
	RestrictionName                    = "name"
	RestrictionFree                    = "spec.free"
	RestrictionClusterServiceClassName = "spec.clusterServiceClass.name"
	RestrictionServiceClassName        = "spec.serviceClass.name"
)

// ClusterServiceBrokerSpec is the spec of a ClusterServiceBroker.
type ClusterServiceBrokerSpec struct {
	CommonServiceBrokerSpec `json:",inline"`

	// AuthInfo names the broker's credentials, which whoever sets it must be allowed to read.
	AuthInfo *ClusterServiceBrokerAuthInfo `json:"authInfo,omitempty"`
}

// ServiceBrokerSpec is the spec of a ServiceBroker.
type ServiceBrokerSpec struct {
	CommonServiceBrokerSpec `json:",inline"`

	// AuthInfo names the broker's credentials, which whoever sets it must be allowed to read.
	AuthInfo *ServiceBrokerAuthInfo `json:"authInfo,omitempty"`
}

// ClusterServiceBrokerAuthInfo has exactly one of its fields set.
type ClusterServiceBrokerAuthInfo struct {
	// Basic names a Secret with the keys username and password.
	Basic *ClusterAuthConfig `json:"basic,omitempty"`
	// Bearer names a Secret with the key token.
	Bearer *ClusterAuthConfig `json:"bearer,omitempty"`
}

// ClusterAuthConfig names credentials in any namespace.
type ClusterAuthConfig struct {
	// SecretRef names the Secret.
	SecretRef *ObjectReference `json:"secretRef,omitempty"`
}

// ServiceBrokerAuthInfo has exactly one of its fields set.
type ServiceBrokerAuthInfo struct {
	// Basic names a Secret with the keys username and password.
	Basic *AuthConfig `json:"basic,omitempty"`
	// Bearer names a Secret with the key token.
	Bearer *AuthConfig `json:"bearer,omitempty"`
}

// AuthConfig names credentials in the broker's namespace.
type AuthConfig struct {
	// SecretRef names the Secret.
	SecretRef *LocalObjectReference `json:"secretRef,omitempty"`
}

// ServiceBrokerStatus is the status of both kinds of broker.
type ServiceBrokerStatus struct {
	// Conditions are of the type Ready.
	// +optional
	// +listType=atomic
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// ObservedGeneration is the generation that the conditions are about. The API server sets it.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`
	// ReconciledGeneration is the generation for which the catalog was last fetched.
	// +optional
	ReconciledGeneration int64 `json:"reconciledGeneration"`
	// OperationStartTime is when the current run of failed fetches began.
	OperationStartTime *metav1.Time `json:"operationStartTime,omitempty"`
	// LastCatalogRetrievalTime is when the catalog was last fetched.
	LastCatalogRetrievalTime *metav1.Time `json:"lastCatalogRetrievalTime,omitempty"`
	// LastConditionState sums up the conditions. The API server sets it.
	// +optional
	LastConditionState string `json:"lastConditionState"`
}
