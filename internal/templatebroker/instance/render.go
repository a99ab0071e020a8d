package instance

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
)

// render makes the record for an instance, and lists its objects in the
// instance's status. It changes nothing in the cluster.
func (m *Manager) render(instance *templatev1.TemplateInstance, options template.Options) (*record, error) {
	r := &record{Parameters: options.Parameters}
	// A form sends a field that was left blank as "", which must not become the password.
	options.Parameters = maps.Clone(r.Parameters)
	for _, name := range generatedParameters(&instance.Spec.Template) {
		if options.Parameters[name] == "" {
			delete(options.Parameters, name)
		}
	}
	result, err := template.Render(&instance.Spec.Template, options)
	if err != nil {
		return nil, refuse(Invalid, "%v", err)
	}
	r.Generated, r.Objects = result.Generated, prerequisitesFirst(result.Objects)
	bindable := template.AllowsBindings(&instance.Spec.Template)

	seen := map[id]bool{}
	for i, obj := range r.Objects {
		if obj.GetName() == "" && obj.GetGenerateName() != "" {
			// The name has to be known before the object exists, and stay the same on update.
			sum := sha256.Sum256(fmt.Append(nil, instance.Name, i))
			obj.SetName(fmt.Sprintf("%s%x", obj.GetGenerateName(), sum[:3]))
		}
		if err := m.setNamespace(obj, instance.Namespace); err != nil {
			return nil, r.redactError(err)
		}
		object := idOf(obj)
		if seen[object] {
			return nil, refuse(Invalid, "the template has %s twice", object)
		}
		seen[object] = true
		normalize(obj)

		if entry(instance, object) == nil {
			instance.Status.Objects = append(instance.Status.Objects, templatev1.InstanceObject{Ref: refTo(obj)})
		}
		entry(instance, object).Exposed = bindable && template.Exposes(obj)
	}
	return r, nil
}

// prerequisitesFirst moves ahead the kinds without which the API server refuses a RoleBinding or a Pod.
func prerequisitesFirst(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.Concat(partition(objects, func(obj *unstructured.Unstructured) bool { return idOf(obj).is("Role", "ServiceAccount") }))
}

// generatedParameters returns those whose value is made when none is given.
func generatedParameters(t *templatev1.Template) []string {
	var names []string
	for _, p := range t.Parameters {
		if p.Generate != "" && p.Value == "" || p.Name == template.InstanceNameParameter(t) {
			names = append(names, p.Name)
		}
	}
	return names
}

// setNamespace puts obj into the instance's namespace, or refuses it.
func (m *Manager) setNamespace(obj *unstructured.Unstructured, namespace string) error {
	object := idOf(obj)
	if object.name == "" {
		return refuse(Invalid, "a %s of the template has no name", object.Kind)
	}
	if problems := content.IsPathSegmentName(object.name); len(problems) > 0 {
		return refuse(Invalid, "the name of %s %s", object, strings.Join(problems, " and "))
	}
	mapping, err := m.own.RESTMapper().RESTMapping(object.GroupKind, obj.GroupVersionKind().Version)
	switch {
	case meta.IsNoMatchError(err):
		return refuse(Invalid, "%s is of %s, and the cluster has no such kind", object, obj.GetAPIVersion())
	case err != nil:
		return fmt.Errorf("look up the kind of %s: %w", object, err)
	case mapping.Scope.Name() != meta.RESTScopeNameNamespace:
		return refuse(Invalid, "%s is cluster-scoped, and an instance may only have objects in its own namespace, %s", object, namespace)
	case obj.GetNamespace() != "" && obj.GetNamespace() != namespace:
		return refuse(Invalid, "%s is for namespace %s, and an instance may only have objects in its own, %s", object, obj.GetNamespace(), namespace)
	}
	obj.SetNamespace(namespace)
	return nil
}

// normalize fits obj to a life that begins and ends with the instance's.
func normalize(obj *unstructured.Unstructured) {
	// Templates are often exported from a cluster, with its bookkeeping.
	for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "managedFields", "ownerReferences"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	if len(claimsOf(obj)) > 0 {
		whenDeleted := []string{"spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"}
		if _, set, _ := unstructured.NestedString(obj.Object, whenDeleted...); !set {
			_ = unstructured.SetNestedField(obj.Object, "Delete", whenDeleted...) // The API server reports a malformed spec.
		}
	}
}
