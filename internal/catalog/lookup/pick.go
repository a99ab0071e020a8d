package lookup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// Error says why an instance has no class or no plan.
type Error struct {
	// Reason is the reason for the instance's Ready condition.
	Reason  string
	Message string
}

func (e *Error) Error() string { return e.Message }

// Missing reports whether nothing matched, which a broker's next catalog may change.
func (e *Error) Missing() bool {
	return e.Reason == classKind.missingReason || e.Reason == planKind.missingReason
}

// kind is what differs between picking a class and picking a plan.
type kind struct {
	noun, defaultAnnotation                       string
	missingReason, removedReason, ambiguousReason string
}

var (
	classKind = kind{
		"class", v1beta1.AnnotationDefaultClass,
		v1beta1.ReasonReferencesNonexistentServiceClass, v1beta1.ReasonReferencesDeletedServiceClass, v1beta1.ReasonReferencesAmbiguousServiceClass,
	}
	planKind = kind{
		"plan", v1beta1.AnnotationDefaultPlan,
		v1beta1.ReasonReferencesNonexistentServicePlan, v1beta1.ReasonReferencesDeletedServicePlan, v1beta1.ReasonReferencesAmbiguousServicePlan,
	}
)

func (k kind) missing(wanted string) error {
	return &Error{k.missingReason, fmt.Sprintf("there is no %s %s", k.noun, wanted)}
}

func (k kind) removed(wanted string) error {
	return &Error{k.removedReason, fmt.Sprintf("the %s %s was removed from its broker's catalog", k.noun, wanted)}
}

// pick returns the one match that is still offered, or among several the one
// marked default. In a message, wanted follows the word "class" or "plan".
func pick[T v1beta1.CatalogEntry](k kind, matches []T, wanted string) (T, error) {
	var none T
	offered := filter(matches, func(entry T) bool { return !entry.EntryStatus().RemovedFromBrokerCatalog })
	defaults := filter(offered, func(entry T) bool { return entry.GetAnnotations()[k.defaultAnnotation] == "true" })
	preferred := filter(offered, func(entry T) bool { return !IsFallback(entry) })
	switch {
	case len(matches) == 0:
		return none, k.missing(wanted)
	case len(offered) == 0:
		return none, k.removed(wanted)
	case len(offered) == 1:
		return offered[0], nil
	case len(defaults) == 1:
		return defaults[0], nil
	case len(preferred) == 1:
		return preferred[0], nil
	}
	return none, &Error{k.ambiguousReason, fmt.Sprintf("there is more than one %s %s: %s; name one, or annotate exactly one with %s=true",
		k.noun, wanted, candidates(offered), k.defaultAnnotation)}
}

// candidates lists entries by name, with the broker where the name alone would not tell them apart.
func candidates[T v1beta1.CatalogEntry](entries []T) string {
	const most = 20
	uses := map[string]int{}
	for _, entry := range entries {
		uses[entry.EntrySpec().ExternalName]++
	}
	var names []string
	for _, entry := range entries {
		name := entry.EntrySpec().ExternalName
		if uses[name] > 1 {
			name += " (broker " + entry.BrokerName() + ")"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}

// withID returns the entries that have a broker's ID. Users' copies share the
// ID of their original, which then is the one meant.
func withID[T v1beta1.CatalogEntry](entries []T, id string) []T {
	matches := filter(entries, func(entry T) bool { return entry.EntrySpec().ExternalID == id })
	if original := filter(matches, func(entry T) bool { return entry.GetName() == ObjectName(id) }); len(original) > 0 {
		return original
	}
	return matches
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
