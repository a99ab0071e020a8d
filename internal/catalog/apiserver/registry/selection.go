package registry

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apiserver/pkg/storage"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

func attributes(obj runtime.Object) (labels.Set, fields.Set, error) {
	labelSet, fieldSet, err := storage.DefaultNamespaceScopedAttr(obj)
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(fieldSet, lookup.Fields(obj))
	return labelSet, fieldSet, nil
}

// selectableIn accepts the fields by which objects like example can be selected.
func selectableIn(example runtime.Object) runtime.FieldLabelConversionFunc {
	_, known, _ := attributes(example)
	return func(field, value string) (string, string, error) {
		if !known.Has(field) {
			return "", "", fmt.Errorf("%q is not a field to select by: only %s", field, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		return field, value, nil
	}
}

func predicate(label labels.Selector, field fields.Selector) storage.SelectionPredicate {
	return storage.SelectionPredicate{Label: plainOrHashedPlan(label), Field: field, GetAttrs: attributes}
}

// plainOrHashedPlan lets a selector give an instance's plan as it is, which is
// how svcat asks, although the label holds its hash.
func plainOrHashedPlan(selector labels.Selector) labels.Selector {
	requirements, selectable := selector.Requirements()
	if !selectable {
		return selector
	}
	widened := labels.NewSelector()
	for _, requirement := range requirements {
		field, ours := strings.CutPrefix(requirement.Key(), v1beta1.FieldLabelPrefix)
		isPlan := ours && (field == v1beta1.FieldClusterServicePlanRef || field == v1beta1.FieldServicePlanRef)
		if operator := requirement.Operator(); isPlan && (operator == selection.Equals || operator == selection.DoubleEquals) {
			value := requirement.ValuesUnsorted()[0]
			if either, err := labels.NewRequirement(requirement.Key(), selection.In, []string{value, lookup.Hash(value)}); err == nil {
				requirement = *either
			}
		}
		widened = widened.Add(requirement)
	}
	return widened
}

// setLabels puts on obj the labels that follow from its spec, in place of the
// stale ones, which followed from its old spec, and of any forged hashes.
func setLabels(obj client.Object, stale labels.Set) {
	set := labels.Set(maps.Clone(obj.GetLabels()))
	maps.DeleteFunc(set, func(key, value string) bool {
		return strings.HasPrefix(key, v1beta1.FieldLabelPrefix+"spec.") || stale.Has(key) && stale[key] == value
	})
	obj.SetLabels(labels.Merge(set, lookup.Labels(obj)))
}
