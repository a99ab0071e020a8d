// Package v1alpha1 is the API through which tsbup's own components are configured.
//
// +kubebuilder:object:generate=true
// +groupName=tsbup.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of this API.
var GroupVersion = schema.GroupVersion{Group: "tsbup.dev", Version: "v1alpha1"}

// AddToScheme adds this API's kinds to scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &TemplateBroker{}, &TemplateBrokerList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
