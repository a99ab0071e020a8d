package v1beta1

import "k8s.io/apimachinery/pkg/runtime"

// CatalogEntrySpec is what classes and plans share. The defaults are an
// operator's settings, which a relist keeps. A class's apply first, then a
// plan's, and then the instance's or binding's own.
type CatalogEntrySpec struct {
	// ExternalName is the broker's current name for it.
	ExternalName string `json:"externalName"`
	// ExternalID is the broker's ID for it. It cannot be changed.
	ExternalID string `json:"externalID"`
	// Description is a short text for people.
	Description string `json:"description"`
	// ExternalMetadata is the broker's metadata. What it has under "labels" becomes labels of this object.
	ExternalMetadata *runtime.RawExtension `json:"externalMetadata,omitempty"`

	// DefaultProvisionParameters are merged under the parameters of each new instance.
	DefaultProvisionParameters *runtime.RawExtension `json:"defaultProvisionParameters,omitempty"`
	// DefaultBindParameters are merged under the parameters of each new binding. It is an extension.
	DefaultBindParameters *runtime.RawExtension `json:"defaultBindParameters,omitempty"`
	// DefaultSecretTransforms run before those of each new binding. It is an extension.
	// +listType=atomic
	DefaultSecretTransforms []SecretTransform `json:"defaultSecretTransforms,omitempty"`
}

// SetDefaults gives s the defaults of from.
func (s *CatalogEntrySpec) SetDefaults(from *CatalogEntrySpec) {
	s.DefaultProvisionParameters = from.DefaultProvisionParameters
	s.DefaultBindParameters = from.DefaultBindParameters
	s.DefaultSecretTransforms = from.DefaultSecretTransforms
}

// CatalogEntryStatus is the status of a class or plan.
type CatalogEntryStatus struct {
	// RemovedFromBrokerCatalog is true if the broker no longer offers it. It stays while instances use it.
	// +optional
	RemovedFromBrokerCatalog bool `json:"removedFromBrokerCatalog"`
	// ObservedGeneration is always the generation: a change takes effect as it is stored. The API server sets it.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}
