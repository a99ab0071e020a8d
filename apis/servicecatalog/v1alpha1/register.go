package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "servicecatalog.k8s.io", Version: "v1alpha1"}

// AddToScheme adds this package's kinds to scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ServiceName{}, &ServiceNameList{}, &PlanName{}, &PlanNameList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
