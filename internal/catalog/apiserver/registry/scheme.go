package registry

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// NewPublicScheme returns the kinds as clients see them.
func NewPublicScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(v1beta1.AddToScheme(scheme))
	utilruntime.Must(v1alpha1.AddToScheme(scheme))
	utilruntime.Must(scheme.SetVersionPriority(v1beta1.GroupVersion, v1alpha1.GroupVersion))

	core := schema.GroupVersion{Version: "v1"}
	metav1.AddToGroupVersion(scheme, core)
	scheme.AddUnversionedTypes(core, &metav1.Status{}, &metav1.APIVersions{}, &metav1.APIGroupList{}, &metav1.APIGroup{}, &metav1.APIResourceList{})
	return scheme
}

// NewScheme adds what the server needs to [NewPublicScheme]. Each kind has one
// version, so its type is its own internal version and nothing is converted.
func NewScheme() *runtime.Scheme {
	scheme := NewPublicScheme()
	internal := schema.GroupVersion{Group: v1beta1.GroupName, Version: runtime.APIVersionInternal}
	for _, k := range kinds() {
		object, err := scheme.New(k.GroupVersionKind)
		utilruntime.Must(err)
		list, err := scheme.New(k.GroupVersion().WithKind(k.Kind + "List"))
		utilruntime.Must(err)
		scheme.AddKnownTypes(internal, object, list)
		utilruntime.Must(scheme.AddFieldLabelConversionFunc(k.GroupVersionKind, selectableIn(object)))
	}
	return scheme
}
