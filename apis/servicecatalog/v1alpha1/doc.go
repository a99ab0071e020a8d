// Package v1alpha1 has the Service Catalog's stable names, which stand between
// the names in a manifest and the IDs of a broker. With them, a broker's rename
// breaks no manifest, and one manifest suits clusters whose brokers differ in their IDs.
//
// +groupName=servicecatalog.k8s.io
// +kubebuilder:object:generate=true
// +k8s:openapi-gen=true
// +k8s:openapi-model-package=io.k8s.servicecatalog.v1alpha1
package v1alpha1
