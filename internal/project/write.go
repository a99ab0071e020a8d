package project

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const fieldOwner = client.FieldOwner("tsbup-project")

func appliedByProject(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == string(fieldOwner) })
}

// write applies object over live, which is nil if there is none, and returns the result.
//
// It applies on the server's side, except what only kubectl's client-side apply takes: a list
// with a repeated key, or an edit that a defaulted field is in the way of. Such an object
// stays on the client's side, since the server would never remove the fields written from there.
func write(ctx context.Context, c client.Client, object, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if live != nil && slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == string(fieldOwner) && entry.Operation == metav1.ManagedFieldsOperationUpdate
	}) {
		return writeClientSide(ctx, c, object, live)
	}
	result := object.DeepCopy()
	err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(result), fieldOwner, client.ForceOwnership)
	switch {
	case err != nil && strings.Contains(err.Error(), "duplicate entries for key"):
		return writeClientSide(ctx, c, object, live)
	case apierrors.IsInvalid(err) && live != nil:
		if merged, mergeErr := writeClientSide(ctx, c, object, live); mergeErr == nil {
			return merged, nil
		}
	}
	return result, err
}

// writeClientSide replaces whole lists, so that it never has to match their items by key.
func writeClientSide(ctx context.Context, c client.Client, object, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	result, strict := object.DeepCopy(), client.FieldValidation(metav1.FieldValidationStrict)
	if live == nil {
		return result, c.Create(ctx, result, fieldOwner, strict)
	}
	for _, entry := range live.GetManagedFields() {
		var owned map[string]any
		if entry.Manager == string(fieldOwner) && entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.GetRawBytes(), &owned) == nil {
			clearDropped(result.Object, owned)
		}
	}
	// The strategy keeps only the keys that the manifest gives it, as its patchStrategy says.
	value, _, _ := unstructured.NestedFieldNoCopy(result.Object, "spec", "strategy")
	if strategy, _ := value.(map[string]any); refOf(result).is(kindDeployment) && strategy["type"] == string(appsv1.RecreateDeploymentStrategyType) && strategy["rollingUpdate"] == nil {
		strategy["rollingUpdate"] = nil
	}
	patch, err := result.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return result, c.Patch(ctx, result, client.RawPatch(types.MergePatchType, patch), fieldOwner, strict)
}

// clearDropped makes a merge patch remove the fields that owned, a set of managed fields, has and it has not.
func clearDropped(patch, owned map[string]any) {
	for key, value := range owned {
		name, isField := strings.CutPrefix(key, "f:")
		if !isField {
			continue
		}
		if _, kept := patch[name]; !kept {
			patch[name] = nil
			if name == "metadata" || name == "labels" || name == "annotations" { // Others write there too.
				patch[name] = map[string]any{}
			}
		}
		if fields, ok := patch[name].(map[string]any); ok {
			children, _ := value.(map[string]any)
			clearDropped(fields, children)
		}
	}
}
