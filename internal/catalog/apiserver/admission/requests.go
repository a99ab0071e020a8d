package admission

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// externalIDIsFree refuses an ID that another instance, or binding, has in any
// namespace. A broker knows only the ID, so the second object could read or
// delete what belongs to the first.
func (p *Plugin) externalIDIsFree(ctx context.Context, a admission.Attributes) error {
	var id string
	var holders client.ObjectList
	switch obj := a.GetObject().(type) {
	case *v1beta1.ServiceInstance:
		id, holders = obj.Spec.ExternalID, &v1beta1.ServiceInstanceList{}
	case *v1beta1.ServiceBinding:
		id, holders = obj.Spec.ExternalID, &v1beta1.ServiceBindingList{}
	}
	if id == "" || a.GetOperation() != admission.Create {
		return nil
	}
	if err := p.catalog.List(ctx, holders, client.MatchingFields{v1beta1.FieldExternalID: id}); err != nil {
		return err
	}
	return meta.EachListItem(holders, func(item runtime.Object) error {
		if holder := item.(client.Object); holder.GetNamespace() == a.GetNamespace() && holder.GetName() == a.GetName() {
			return nil // The storage will say that it already exists.
		}
		return refuse("spec.externalID: another %s has the ID %q", a.GetKind().Kind, id)
	})
}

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
