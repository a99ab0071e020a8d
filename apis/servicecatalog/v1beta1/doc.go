// Package v1beta1 is the Service Catalog's API: brokers, the classes and plans
// that they offer, instances of those, and bindings to the instances.
//
// Brokers, classes and plans each have a cluster-scoped and a namespaced kind.
// [Broker], [Class] and [Plan] let one piece of code serve both.
//
// The wire format is that of the retired Kubernetes Service Catalog, plus the
// fields marked as extensions. An update (PUT) that leaves an extension out
// keeps its value, because older clients drop what they do not know. A patch
// can remove one.
//
// +groupName=servicecatalog.k8s.io
// +kubebuilder:object:generate=true
// +k8s:openapi-gen=true
// +k8s:openapi-model-package=io.k8s.servicecatalog.v1beta1
package v1beta1
