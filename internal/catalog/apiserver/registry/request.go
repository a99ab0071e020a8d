package registry

import (
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// requestOf returns what an instance or binding asks of its broker, or nil for any other kind.
func requestOf(obj runtime.Object) *v1beta1.RequestSpec {
	switch obj := obj.(type) {
	case *v1beta1.ServiceInstance:
		return &obj.Spec.RequestSpec
	case *v1beta1.ServiceBinding:
		return &obj.Spec.RequestSpec
	}
	return nil
}

func createRequest(c caller, obj client.Object) {
	controllerutil.AddFinalizer(obj, v1beta1.Finalizer)
	spec := requestOf(obj)
	spec.UserInfo = c.user
	// No copy of an object has its UID, so the controller can tell an ID that was made here from one that was restored.
	keep(&spec.ExternalID, string(obj.GetUID()))
}

func updateRequest(obj, old client.Object) {
	spec, oldSpec := requestOf(obj), requestOf(old)
	spec.UserInfo = oldSpec.UserInfo
	keep(&spec.ExternalID, oldSpec.ExternalID)
}
