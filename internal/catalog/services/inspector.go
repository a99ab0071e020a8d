package services

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/template"
)

// inspector reads what the template broker made, with the user's own rights.
type inspector struct {
	kube client.Client
	// bulk lists each kind once, in namespace, where there are many instances to look at.
	bulk      bool
	namespace string
	lists     sync.Map // From a kind to a func() map[client.ObjectKey]client.Object.
}

func (c *Client) inspector() *inspector { return &inspector{kube: c.Kube} }

func (c *Client) bulkInspector() *inspector {
	return &inspector{kube: c.Kube, bulk: true, namespace: c.Namespace}
}

// templateInstance returns nil if the instance has none.
func (in *inspector) templateInstance(ctx context.Context, instance *v1beta1.ServiceInstance) (*templatev1.TemplateInstance, error) {
	record := &templatev1.TemplateInstance{}
	record.Namespace, record.Name = instance.Namespace, template.InstanceObjectName(instance.Spec.ExternalID)
	found, err := in.get(ctx, templatev1.GroupVersion.WithKind("TemplateInstance"), record, &templatev1.TemplateInstanceList{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return found.(*templatev1.TemplateInstance), nil
}

// object returns all of an object that has a readiness. Of other kinds, Secrets among them, it reads only the metadata.
func (in *inspector) object(ctx context.Context, ref templatev1.ObjectReference) (client.Object, error) {
	kind := kschema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	var obj client.Object = &metav1.PartialObjectMetadata{}
	var list client.ObjectList = &metav1.PartialObjectMetadataList{}
	if hasReadiness(ref) {
		obj, list = &unstructured.Unstructured{}, &unstructured.UnstructuredList{}
	}
	obj.GetObjectKind().SetGroupVersionKind(kind)
	obj.SetNamespace(ref.Namespace)
	obj.SetName(ref.Name)
	list.GetObjectKind().SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return in.get(ctx, kind, obj, list, client.HasLabels{template.LabelOwner})
}

func hasReadiness(ref templatev1.ObjectReference) bool {
	return ready.Applies(&unstructured.Unstructured{Object: map[string]any{"apiVersion": ref.APIVersion, "kind": ref.Kind}})
}

// get returns the object that has obj's name. What a list lacks is asked for by
// name: it may have lost its label, or the user may get but not list.
func (in *inspector) get(ctx context.Context, kind kschema.GroupVersionKind, obj client.Object, list client.ObjectList, opts ...client.ListOption) (client.Object, error) {
	key := client.ObjectKeyFromObject(obj)
	if in.bulk {
		listed, _ := in.lists.LoadOrStore(kind, sync.OnceValue(func() map[client.ObjectKey]client.Object { return in.list(ctx, list, opts) }))
		if found := listed.(func() map[client.ObjectKey]client.Object)()[key]; found != nil {
			return found, nil
		}
	}
	return obj, in.kube.Get(ctx, key, obj)
}

func (in *inspector) list(ctx context.Context, list client.ObjectList, opts []client.ListOption) map[client.ObjectKey]client.Object {
	objects := map[client.ObjectKey]client.Object{}
	if in.kube.List(ctx, list, append(opts, client.InNamespace(in.namespace))...) == nil {
		_ = meta.EachListItem(list, func(item runtime.Object) error {
			objects[client.ObjectKeyFromObject(item.(client.Object))] = item.(client.Object)
			return nil
		})
	}
	return objects
}
