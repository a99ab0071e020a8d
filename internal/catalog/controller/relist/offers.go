// Package relist works out, with no cluster in it, what a broker's catalog
// means for classes, plans and their stable names.
package relist

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/osb"
)

// offer is one service, as the objects that stand for it.
type offer struct {
	class v1beta1.Class
	plans []v1beta1.Plan
}

// offers returns the services that the broker's restrictions let through.
func offers(broker v1beta1.Broker, services []osb.Service) ([]offer, error) {
	restrictions := ptr.Deref(broker.BrokerSpec().CatalogRestrictions, v1beta1.CatalogRestrictions{})
	classes, err := labels.Parse(strings.Join(restrictions.ServiceClass, ","))
	if err != nil {
		return nil, fmt.Errorf("read catalogRestrictions.serviceClass: %w", err)
	}
	plans, err := labels.Parse(strings.Join(restrictions.ServicePlan, ","))
	if err != nil {
		return nil, fmt.Errorf("read catalogRestrictions.servicePlan: %w", err)
	}

	var all []offer
	for _, service := range services {
		o := offer{class: newClass(broker, service)}
		for _, plan := range service.Plans {
			if plan := newPlan(broker, o.class, plan); plans.Matches(restrictable(plan)) {
				o.plans = append(o.plans, plan)
			}
		}
		if len(o.plans) > 0 && classes.Matches(restrictable(o.class)) {
			all = append(all, o)
		}
	}
	return all, nil
}

// restrictable returns what a restriction may test.
func restrictable(entry v1beta1.CatalogEntry) labels.Set {
	set := labels.Set{
		v1beta1.RestrictionName:   entry.GetName(),
		v1beta1.FieldExternalName: entry.EntrySpec().ExternalName,
		v1beta1.FieldExternalID:   entry.EntrySpec().ExternalID,
	}
	if plan, ok := entry.(v1beta1.Plan); ok {
		set[v1beta1.RestrictionFree] = strconv.FormatBool(plan.PlanSpec().Free)
		set[v1beta1.RestrictionClusterServiceClassName] = plan.ClassName()
		set[v1beta1.RestrictionServiceClassName] = plan.ClassName()
	}
	return set
}

func newClass(broker v1beta1.Broker, service osb.Service) v1beta1.Class {
	class := v1beta1.NewClass(broker.GetNamespace(), lookup.ObjectName(service.ID))
	*class.ClassSpec() = v1beta1.CommonServiceClassSpec{
		CatalogEntrySpec:     entrySpec(service.ID, service.Name, service.Description, service.Metadata),
		Bindable:             service.Bindable,
		BindingRetrievable:   service.BindingsRetrievable,
		PlanUpdatable:        service.PlanUpdatable,
		InstancesRetrievable: service.InstancesRetrievable,
		AllowContextUpdates:  service.AllowContextUpdates,
		Tags:                 service.Tags,
		Requires:             service.Requires,
	}
	own(broker, class)
	return class
}

func newPlan(broker v1beta1.Broker, class v1beta1.Class, offered osb.Plan) v1beta1.Plan {
	plan := v1beta1.NewPlan(broker.GetNamespace(), lookup.ObjectName(offered.ID))
	*plan.PlanSpec() = v1beta1.CommonServicePlanSpec{
		CatalogEntrySpec:                    entrySpec(offered.ID, offered.Name, offered.Description, offered.Metadata),
		Bindable:                            offered.Bindable,
		Free:                                ptr.Deref(offered.Free, true),
		PlanUpdatable:                       offered.PlanUpdatable,
		MaintenanceInfo:                     (*v1beta1.MaintenanceInfo)(offered.MaintenanceInfo),
		InstanceCreateParameterSchema:       extension(offered.Schemas.Instance.Create.Parameters),
		InstanceUpdateParameterSchema:       extension(offered.Schemas.Instance.Update.Parameters),
		ServiceBindingCreateParameterSchema: extension(offered.Schemas.Binding.Create.Parameters),
	}
	const aYear = 365 * 24 * 60 * 60
	if seconds := min(offered.MaximumPollingDuration, aYear); seconds > 0 {
		plan.PlanSpec().MaximumPollingDuration = &metav1.Duration{Duration: time.Duration(seconds) * time.Second}
	}
	plan.SetClassName(class.GetName())
	own(broker, plan)
	return plan
}

func entrySpec(id, name, description string, metadata json.RawMessage) v1beta1.CatalogEntrySpec {
	return v1beta1.CatalogEntrySpec{ExternalID: id, ExternalName: name, Description: description, ExternalMetadata: extension(metadata)}
}

func extension(data json.RawMessage) *runtime.RawExtension {
	if len(data) == 0 || string(data) == "null" {
		return nil
	}
	return &runtime.RawExtension{Raw: data}
}

// own marks an entry as managed by the broker's relists.
func own(broker v1beta1.Broker, entry v1beta1.CatalogEntry) {
	kind := "ClusterServiceBroker"
	if broker.GetNamespace() != "" {
		kind = "ServiceBroker"
	}
	owner := metav1.NewControllerRef(broker, v1beta1.GroupVersion.WithKind(kind))
	owner.BlockOwnerDeletion = new(false)
	entry.SetOwnerReferences([]metav1.OwnerReference{*owner})
	entry.SetBrokerName(broker.GetName())
}
