package instance

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// holdsData reports whether obj is a claim, or makes some.
func holdsData(obj *unstructured.Unstructured) bool {
	return idOf(obj).is("PersistentVolumeClaim") || len(claimTemplates(obj)) > 0
}

// claimTemplates returns the specs of a StatefulSet's volumeClaimTemplates, by name.
func claimTemplates(obj *unstructured.Unstructured) map[string]any {
	if obj == nil || !idOf(obj).is("StatefulSet") {
		return nil
	}
	field, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "volumeClaimTemplates")
	templates, _ := field.([]any)
	specs := map[string]any{}
	for _, t := range templates {
		fields, _ := t.(map[string]any)
		name, _, _ := unstructured.NestedString(fields, "metadata", "name")
		specs[name] = fields["spec"]
	}
	return specs
}

// claimsOf returns the claims that a StatefulSet's first pod would make, or take over.
func claimsOf(obj *unstructured.Unstructured) []templatev1.ObjectReference {
	var claims []templatev1.ObjectReference
	for _, name := range slices.Sorted(maps.Keys(claimTemplates(obj))) {
		claims = append(claims, templatev1.ObjectReference{
			APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: obj.GetNamespace(), Name: name + "-" + obj.GetName() + "-0",
		})
	}
	return claims
}

// checkClaimTemplates lets a StatefulSet gain claims, and nothing else happen to them.
func checkClaimTemplates(previous, wanted, live *unstructured.Unstructured) error {
	before, after := claimTemplates(previous), claimTemplates(wanted)
	for _, name := range slices.Sorted(maps.Keys(claimTemplates(live))) {
		spec, stays := after[name]
		if !stays {
			return refuse(Invalid, "the update would drop the volume %s of %s, and its data: keep its name, or provision another instance", name, idOf(live))
		}
		if old, known := before[name]; known && !reflect.DeepEqual(old, spec) {
			return refuse(Invalid, "the volume %s of %s cannot change, since a StatefulSet does not change the claims that it made: go back to its old size and class", name, idOf(live))
		}
	}
	return nil
}

// claimRefusal puts in plain words why the API server refused to change a claim. It is nil for any other error.
func claimRefusal(err error, wanted, live *unstructured.Unstructured) error {
	object := idOf(live)
	if !object.is("PersistentVolumeClaim") {
		return nil
	}
	has, wants := requestedStorage(live), requestedStorage(wanted)
	var problem string
	switch class, _, _ := unstructured.NestedString(live.Object, "spec", "storageClassName"); {
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "resize"):
		problem = fmt.Sprintf("cannot grow to %s, since storage class %q does not expand volumes", &wants, class)
	case !apierrors.IsInvalid(err):
		return nil
	case wants.Cmp(has) < 0:
		problem = fmt.Sprintf("cannot shrink to %s", &wants)
	case strings.Contains(err.Error(), "immutable"):
		return refuse(Invalid, "%s cannot change, but for growing once it has a volume: go back to its old settings, or provision another instance", object)
	default:
		return nil
	}
	return refuse(Invalid, "%s %s: go back to %s, or provision another instance", object, problem, &has)
}

func requestedStorage(claim *unstructured.Unstructured) resource.Quantity {
	value, _, _ := unstructured.NestedFieldNoCopy(claim.Object, "spec", "resources", "requests", "storage")
	size, _ := resource.ParseQuantity(fmt.Sprint(value)) // The API server reports a malformed one.
	return size
}
