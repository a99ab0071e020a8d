// Package v1 holds the kinds of template.openshift.io/v1 that tsbup serves.
//
// +kubebuilder:object:generate=true
// +groupName=template.openshift.io
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupName is the API group of these kinds.
const GroupName = "template.openshift.io"

// GroupVersion is the group and version of these kinds.
var GroupVersion = schema.GroupVersion{Group: GroupName, Version: "v1"}

// AddToScheme registers these kinds with scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Template{}, &TemplateList{},
		&TemplateInstance{}, &TemplateInstanceList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
