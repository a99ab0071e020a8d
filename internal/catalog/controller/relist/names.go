package relist

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
)

// The label that tells the controller's names from an operator's.
const (
	managedByLabel = "app.kubernetes.io/managed-by"
	managedByValue = "catalog-controller"
)

// Catalog is all that is cluster-scoped in the catalog.
type Catalog struct {
	Brokers      []v1beta1.Broker
	Classes      []v1beta1.Class
	Plans        []v1beta1.Plan
	ServiceNames []v1alpha1.ServiceName
	PlanNames    []v1alpha1.PlanName
}

// NameChange is a ServiceName or PlanName to write. Old is nil for a new one, and New for one to delete.
type NameChange struct {
	Old, New client.Object
}

// Names returns the changes that bring the names in line with the classes and
// plans. New names are made only for relisted, a broker whose classes are all written.
func Names(catalog Catalog, relisted string) []NameChange {
	n := namer{brokers: sets.New[string](), services: map[string]*v1alpha1.ServiceName{}, nameOfService: map[string]string{}}
	for _, broker := range catalog.Brokers {
		n.brokers.Insert(broker.GetName())
	}
	n.nameServices(catalog, relisted)
	n.namePlans(catalog, relisted)
	return n.changes
}

type namer struct {
	brokers sets.Set[string]
	// services are the ServiceNames as they will be, by name.
	services map[string]*v1alpha1.ServiceName
	// nameOfService is, by a class's object name, the ServiceName that its plans' names start with.
	nameOfService map[string]string
	changes       []NameChange
}

func (n *namer) nameServices(catalog Catalog, relisted string) {
	classes := index(catalog.Classes, v1beta1.Class.BrokerName)
	for i := range catalog.ServiceNames {
		old := &catalog.ServiceNames[i]
		name := old.DeepCopy()
		class := classes.follow(&name.Spec.ServiceGUID, &name.Status, name.Status.BrokerName)
		if !n.settle(old, name, &name.Status, class) {
			continue
		}
		n.services[name.Name] = name
		if class != nil && (generated(name) || name.Name == lookup.StableName(class.EntrySpec().ExternalName)) {
			n.nameOfService[class.GetName()] = name.Name
		}
	}

	for _, class := range classes.of(relisted) {
		if lookup.IsFallback(class) {
			continue // It is found by its broker's name for it, until another class takes that.
		}
		spec := class.EntrySpec()
		for _, candidate := range []string{lookup.StableName(spec.ExternalName), lookup.StableName(spec.ExternalName, relisted)} {
			if n.nameOfService[class.GetName()] == "" && n.services[candidate] == nil {
				name := &v1alpha1.ServiceName{ObjectMeta: generatedMeta(candidate), Spec: v1alpha1.ServiceNameSpec{ServiceGUID: spec.ExternalID}}
				n.settle(nil, name, &name.Status, class)
				n.services[candidate], n.nameOfService[class.GetName()] = name, candidate
			}
		}
	}
}

func (n *namer) namePlans(catalog Catalog, relisted string) {
	plans := index(catalog.Plans, v1beta1.Plan.ClassName)
	taken, named := sets.New[string](), sets.New[string]()
	for i := range catalog.PlanNames {
		old := &catalog.PlanNames[i]
		name := old.DeepCopy()
		service, class := n.services[lookup.StableName(name.Spec.ServiceName)], ""
		if service != nil {
			class = lookup.ObjectName(service.Spec.ServiceGUID)
		}
		plan := plans.follow(&name.Spec.PlanGUID, &name.Status, class)
		if service != nil && service.Status.RemovedFromBrokerCatalog {
			plan, name.Status.BrokerName = nil, service.Status.BrokerName
		}
		if !n.settle(old, name, &name.Status, plan) {
			continue
		}
		taken.Insert(name.Name)
		if generated(name) {
			named.Insert(name.Spec.PlanGUID)
		}
	}

	for _, plan := range plans.of(relisted) {
		spec, service := plan.EntrySpec(), n.nameOfService[plan.ClassName()]
		candidate := lookup.StableName(service, spec.ExternalName)
		if service != "" && !named.Has(spec.ExternalID) && !taken.Has(candidate) {
			name := &v1alpha1.PlanName{ObjectMeta: generatedMeta(candidate), Spec: v1alpha1.PlanNameSpec{ServiceName: service, PlanGUID: spec.ExternalID}}
			n.settle(nil, name, &name.Status, plan)
			taken.Insert(candidate)
		}
	}
}

// settle gives a name the status that follows from its entry, which is nil if
// nobody offers the ID. It reports whether the name stays.
func (n *namer) settle(old, name client.Object, status *v1alpha1.NameStatus, entry v1beta1.CatalogEntry) bool {
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: max(name.GetGeneration(), 1)} // A new name has none yet.
	switch {
	case entry != nil:
		status.BrokerName, status.ExternalName = entry.BrokerName(), entry.EntrySpec().ExternalName
		ready.Status, ready.Reason, ready.Message = metav1.ConditionTrue, v1alpha1.ReasonInBrokerCatalog, fmt.Sprintf("broker %q offers it", status.BrokerName)
	case n.brokers.Has(status.BrokerName):
		ready.Reason, ready.Message = v1alpha1.ReasonRemovedFromBrokerCatalog, fmt.Sprintf("broker %q no longer offers it", status.BrokerName)
	case generated(name):
		// What registering a broker made goes with the broker.
		n.changes = append(n.changes, NameChange{Old: old})
		return false
	default:
		status.BrokerName, status.ExternalName = "", ""
		ready.Reason, ready.Message = v1alpha1.ReasonNotInAnyCatalog, "no broker offers the ID"
	}
	status.RemovedFromBrokerCatalog = ready.Reason == v1alpha1.ReasonRemovedFromBrokerCatalog
	meta.SetStatusCondition(&status.Conditions, ready)
	if !equality.Semantic.DeepEqual(old, name) {
		n.changes = append(n.changes, NameChange{old, name})
	}
	return true
}

func generated(name metav1.Object) bool { return name.GetLabels()[managedByLabel] == managedByValue }

func generatedMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{managedByLabel: managedByValue}}
}

// onOffer holds the classes, or the plans, that brokers offer now.
type onOffer[T v1beta1.CatalogEntry] struct {
	all  []T
	byID map[string]v1beta1.CatalogEntry
	// byName is keyed by a name and by that in which it is unique: a broker, or a class.
	byName map[[2]string]v1beta1.CatalogEntry
}

func index[T v1beta1.CatalogEntry](entries []T, parent func(T) string) onOffer[T] {
	o := onOffer[T]{byID: map[string]v1beta1.CatalogEntry{}, byName: map[[2]string]v1beta1.CatalogEntry{}}
	for _, entry := range entries {
		// A user's copy has the ID too, but only the original speaks for the broker.
		if spec := entry.EntrySpec(); entry.GetName() == lookup.ObjectName(spec.ExternalID) && !entry.EntryStatus().RemovedFromBrokerCatalog {
			o.all = append(o.all, entry)
			o.byID[spec.ExternalID], o.byName[[2]string{parent(entry), spec.ExternalName}] = entry, entry
		}
	}
	return o
}

func (o onOffer[T]) of(broker string) []T {
	var entries []T
	for _, entry := range o.all {
		if entry.BrokerName() == broker && lookup.Managed(entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// follow returns the entry that a name stands for, or nil. If its ID has gone
// and the same parent offers its last known name under another, the name moves there.
func (o onOffer[T]) follow(guid *string, status *v1alpha1.NameStatus, parent string) v1beta1.CatalogEntry {
	if entry := o.byID[*guid]; entry != nil {
		return entry
	}
	successor := o.byName[[2]string{parent, status.ExternalName}]
	if successor == nil {
		return nil
	}
	meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionGUIDChanged) // Each change has its own time.
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: v1alpha1.ConditionGUIDChanged, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonReplacedByBroker,
		Message: fmt.Sprintf("the ID changed from %s to %s", *guid, successor.EntrySpec().ExternalID),
	})
	*guid = successor.EntrySpec().ExternalID
	return successor
}
