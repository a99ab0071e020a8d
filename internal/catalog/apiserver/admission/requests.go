package admission

import (
	"context"

	"k8s.io/apiserver/pkg/admission"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// instanceIsStaying refuses a binding that would hold up an instance's deletion.
// An instance that does not exist may be the next thing in the same manifest.
func (p *Plugin) instanceIsStaying(ctx context.Context, a admission.Attributes) error {
	binding, ok := a.GetObject().(*v1beta1.ServiceBinding)
	if !ok || a.GetOperation() != admission.Create {
		return nil
	}
	var instance v1beta1.ServiceInstance
	if err := p.catalog.Get(ctx, client.ObjectKey{Namespace: a.GetNamespace(), Name: binding.Spec.InstanceRef.Name}, &instance); err != nil {
		return client.IgnoreNotFound(err)
	}
	if instance.DeletionTimestamp != nil {
		return refuse("spec.instanceRef: the instance %q is being deleted", instance.Name)
	}
	return nil
}
