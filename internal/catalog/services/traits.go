package services

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
)

// traitLabels returns the labels that stand for traits, each a tag or KEY=VALUE.
func traitLabels(traits []string) (labels.Set, error) {
	set := labels.Set{}
	for _, trait := range traits {
		key, value, isLabel := strings.Cut(strings.TrimSpace(trait), "=")
		if !isLabel {
			key, value = lookup.TagLabel(key), "true"
		}
		if _, err := labels.ValidatedSelectorFromSet(labels.Set{key: value}); err != nil {
			return nil, failure.Hint(failure.Usagef("%q is not a trait", trait), "a trait is a tag, such as database, or a label, such as tier=gold")
		}
		set[key] = value
	}
	return set, nil
}

// traitSelector returns the selector for traits, or nil if there are none.
func traitSelector(traits []string) (*metav1.LabelSelector, error) {
	set, err := traitLabels(traits)
	if len(set) == 0 {
		return nil, err
	}
	return &metav1.LabelSelector{MatchLabels: set}, nil
}

// labelTraits returns as traits the labels of entry that are not the catalog's own.
func labelTraits(entry v1beta1.CatalogEntry) []string {
	var traits []string
	for _, key := range slices.Sorted(maps.Keys(entry.GetLabels())) {
		if !catalogLabel(key) {
			traits = append(traits, key+"="+entry.GetLabels()[key])
		}
	}
	return traits
}

// catalogLabel reports whether the catalog's API server maintains the label.
func catalogLabel(key string) bool { return strings.Contains(key, v1beta1.FieldLabelPrefix) }
