package instance

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/template"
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

// keepClaims makes the instance a second owner of the claims that its StatefulSets own,
// so that they outlast a StatefulSet that is deleted by accident. It skips what the user may not do.
func (r *run) keepClaims(ctx context.Context) error {
	if !slices.ContainsFunc(r.record.Objects, func(obj *unstructured.Unstructured) bool { return len(claimTemplates(obj)) > 0 }) {
		return nil
	}
	ownSet := func(owner metav1.OwnerReference) bool {
		return slices.ContainsFunc(r.instance.Status.Objects, func(e templatev1.InstanceObject) bool { return e.Ref.UID == owner.UID })
	}
	var claims corev1.PersistentVolumeClaimList
	err := r.user.List(ctx, &claims, client.InNamespace(r.instance.Namespace))
	for _, claim := range claims.Items {
		if err == nil && slices.ContainsFunc(claim.OwnerReferences, ownSet) && claim.Labels[template.LabelOwner] != string(r.instance.UID) {
			patch := client.StrategicMergeFrom(claim.DeepCopy())
			setOwner(&claim, r.instance)
			err = client.IgnoreNotFound(r.user.Patch(ctx, &claim, patch))
		}
	}
	if err != nil && !apierrors.IsForbidden(err) {
		return fmt.Errorf("keep the claims of the StatefulSets: %w", err)
	}
	return nil
}

// deleteClaims deletes the claims that the instance owns, and returns one that is not gone yet.
// What the user may not delete goes with the instance.
func (r *run) deleteClaims(ctx context.Context) (terminating *unstructured.Unstructured, err error) {
	var claims corev1.PersistentVolumeClaimList
	err = r.user.List(ctx, &claims, client.InNamespace(r.instance.Namespace), client.MatchingLabels{template.LabelOwner: string(r.instance.UID)})
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list the claims: %w", err)
	}
	for _, claim := range claims.Items {
		ref := templatev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name}
		live, err := deleteOwned(ctx, r.user, r.instance, ref, claim.UID)
		if err != nil && !isRefusal(err) {
			return nil, err
		}
		if live != nil {
			terminating = live
		}
	}
	return terminating, nil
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
