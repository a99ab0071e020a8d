package relist

import (
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/osb"
)

// Changes is what a relist has to do.
type Changes struct {
	Services []ServiceChanges
	// Removed are the managed plans, then classes, that the broker no longer offers.
	Removed []v1beta1.CatalogEntry
	// Problems says of each service that is left as it was why that is.
	Problems []string
}

// ServiceChanges is what has to be written for one service.
type ServiceChanges struct {
	Name string
	// Entries are the plans, then the class, so that nobody picks a default from
	// half a class's plans. One with no resourceVersion is new; one that is
	// marked as removed has come back.
	Entries []v1beta1.CatalogEntry
}

// Problem is the message about a service that cannot be listed.
func Problem(service string, err error) string {
	return fmt.Sprintf("service %q: %v", service, err)
}

// Diff compares a broker's catalog with all the classes and plans in the broker's scope.
func Diff(broker v1beta1.Broker, listing osb.Listing, classes []v1beta1.Class, plans []v1beta1.Plan) (Changes, error) {
	offered, err := offers(broker, listing.Services)
	if err != nil {
		return Changes{}, err
	}
	existing := map[key]v1beta1.CatalogEntry{}
	for _, entry := range Entries(plans, classes...) {
		existing[keyOf(entry)] = entry
	}

	var changes Changes
	wanted := sets.New[key]()
	// What a bad service was when it was last good stays, with all its plans.
	frozen := sets.New[string]()
	for _, o := range offered {
		service := ServiceChanges{Name: o.class.EntrySpec().ExternalName}
		for _, entry := range Entries(o.plans, o.class) {
			wanted.Insert(keyOf(entry))
			changed, err := refresh(existing[keyOf(entry)], entry)
			if err != nil {
				changes.Problems = append(changes.Problems, Problem(service.Name, err))
				frozen.Insert(o.class.GetName())
				service.Entries = nil
				break
			}
			if changed != nil {
				service.Entries = append(service.Entries, changed)
			}
		}
		if len(service.Entries) > 0 {
			changes.Services = append(changes.Services, service)
		}
	}
	invalidNames := sets.New[string]()
	for _, invalid := range listing.Invalid {
		changes.Problems = append(changes.Problems, Problem(invalid.Name, invalid.Err))
		frozen.Insert(lookup.ObjectName(invalid.ID))
		invalidNames.Insert(invalid.Name)
	}
	if frozen.Has("") && invalidNames.Has("") {
		return changes, nil // An entry with neither ID nor name could be any of them.
	}
	for _, class := range classes {
		if invalidNames.Has(class.EntrySpec().ExternalName) {
			frozen.Insert(class.GetName())
		}
	}

	for _, entry := range Entries(plans, classes...) {
		gone := !wanted.Has(keyOf(entry)) && !frozen.Has(className(entry))
		if gone && ManagedBy(broker, entry) && !entry.EntryStatus().RemovedFromBrokerCatalog {
			changes.Removed = append(changes.Removed, entry)
		}
	}
	return changes, nil
}

// ManagedBy reports whether entry, which is in the broker's scope, was made by its relists.
func ManagedBy(broker v1beta1.Broker, entry v1beta1.CatalogEntry) bool {
	return lookup.Managed(entry) && entry.BrokerName() == broker.GetName()
}

// refresh returns what to write so that old says what offered does, or nil if nothing.
func refresh(old, offered v1beta1.CatalogEntry) (v1beta1.CatalogEntry, error) {
	switch {
	case old == nil:
		return offered, nil
	case old.BrokerName() != offered.BrokerName():
		return nil, fmt.Errorf("the ID %q is already used by broker %q", offered.EntrySpec().ExternalID, old.BrokerName())
	case !lookup.Managed(old):
		return nil, nil
	}

	updated := old.DeepCopyObject().(v1beta1.CatalogEntry)
	switch offered := offered.(type) {
	case v1beta1.Class:
		*updated.(v1beta1.Class).ClassSpec() = *offered.ClassSpec()
	case v1beta1.Plan:
		plan := updated.(v1beta1.Plan)
		*plan.PlanSpec() = *offered.PlanSpec()
		plan.SetClassName(offered.ClassName())
	}
	updated.EntrySpec().SetDefaults(old.EntrySpec())
	// The owner changes if the broker was let go and registered again.
	owners := updated.GetOwnerReferences()
	owners[slices.IndexFunc(owners, func(o metav1.OwnerReference) bool { return o.Controller != nil && *o.Controller })] = offered.GetOwnerReferences()[0]

	if sameJSON(old, updated) && !old.EntryStatus().RemovedFromBrokerCatalog {
		return nil, nil
	}
	return updated, nil
}

// sameJSON ignores the spacing and order of metadata and schemas, which storage does not keep.
func sameJSON(a, b runtime.Object) bool {
	x, errX := runtime.DefaultUnstructuredConverter.ToUnstructured(a)
	y, errY := runtime.DefaultUnstructuredConverter.ToUnstructured(b)
	return errX == nil && errY == nil && reflect.DeepEqual(x, y)
}

type key struct {
	plan bool
	name string
}

func keyOf(entry v1beta1.CatalogEntry) key {
	_, plan := entry.(v1beta1.Plan)
	return key{plan, entry.GetName()}
}

func className(entry v1beta1.CatalogEntry) string {
	if plan, ok := entry.(v1beta1.Plan); ok {
		return plan.ClassName()
	}
	return entry.GetName()
}

// Entries returns the plans, and then the classes.
func Entries(plans []v1beta1.Plan, classes ...v1beta1.Class) []v1beta1.CatalogEntry {
	all := make([]v1beta1.CatalogEntry, 0, len(plans)+len(classes))
	for _, plan := range plans {
		all = append(all, plan)
	}
	for _, class := range classes {
		all = append(all, class)
	}
	return all
}
