package instance

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
)

// id tells an object from the others of its instance.
type id struct {
	schema.GroupKind
	name string
}

func (i id) String() string { return i.Kind + " " + i.name }

func idOf(obj *unstructured.Unstructured) id {
	return id{obj.GroupVersionKind().GroupKind(), obj.GetName()}
}

func idOfRef(ref templatev1.ObjectReference) id {
	return id{schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind(), ref.Name}
}

// is reports whether the object is of one of Kubernetes' own kinds with these names.
func (i id) is(kinds ...string) bool {
	return slices.Contains([]string{"", "apps", "batch", "rbac.authorization.k8s.io"}, i.Group) && slices.Contains(kinds, i.Kind)
}

func refTo(obj *unstructured.Unstructured) templatev1.ObjectReference {
	return templatev1.ObjectReference{APIVersion: obj.GetAPIVersion(), Kind: obj.GetKind(), Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func lookUp(objects []*unstructured.Unstructured, wanted id) *unstructured.Unstructured {
	if i := slices.IndexFunc(objects, func(obj *unstructured.Unstructured) bool { return idOf(obj) == wanted }); i >= 0 {
		return objects[i]
	}
	return nil
}

// partition splits objects, and keeps their order.
func partition(objects []*unstructured.Unstructured, matches func(*unstructured.Unstructured) bool) (matching, rest []*unstructured.Unstructured) {
	for _, obj := range objects {
		if matches(obj) {
			matching = append(matching, obj)
		} else {
			rest = append(rest, obj)
		}
	}
	return matching, rest
}

// entry returns the instance's note of an object, or nil.
func entry(instance *templatev1.TemplateInstance, wanted id) *templatev1.InstanceObject {
	for i, object := range instance.Status.Objects {
		if object.Ref.Name == wanted.name && idOfRef(object.Ref) == wanted {
			return &instance.Status.Objects[i]
		}
	}
	return nil
}

// made reports whether the instance is known to have made an object.
func made(instance *templatev1.TemplateInstance, object id) bool {
	e := entry(instance, object)
	return e != nil && e.Ref.UID != ""
}

func fetch(ctx context.Context, c client.Reader, ref templatev1.ObjectReference) (*unstructured.Unstructured, error) {
	live := &unstructured.Unstructured{}
	live.SetAPIVersion(ref.APIVersion)
	live.SetKind(ref.Kind)
	return live, c.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, live)
}

// setOwner makes obj the instance's. The reference is there from the object's creation,
// so it also tells of an object whose UID nobody lived to write down.
func setOwner(obj metav1.Object, instance *templatev1.TemplateInstance) {
	obj.SetLabels(labels.Merge(obj.GetLabels(), labels.Set{template.LabelOwner: string(instance.UID)}))
	obj.SetOwnerReferences(append(obj.GetOwnerReferences(), metav1.OwnerReference{
		APIVersion:         templatev1.GroupVersion.String(),
		Kind:               "TemplateInstance",
		Name:               instance.Name,
		UID:                instance.UID,
		BlockOwnerDeletion: new(true),
	}))
}

// owns reports whether live is the instance's, and not another's of the same name.
func owns(instance *templatev1.TemplateInstance, live *unstructured.Unstructured) bool {
	if e := entry(instance, idOf(live)); e != nil && e.Ref.UID == live.GetUID() {
		return true
	}
	return slices.ContainsFunc(live.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == instance.UID })
}
