package controller

import (
	"context"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

// update asks for what differs from what the broker accepted. A new maintenance
// version goes first and alone, since brokers refuse an upgrade that changes more.
func (i *instance) update(ctx context.Context, target brokerTarget) (request, error) {
	set, err := i.parameters(ctx)
	if err != nil {
		return nil, err
	}
	values, err := i.updateParameters(set, target)
	if err != nil {
		return nil, err
	}
	where, _, err := i.c.brokerContext(ctx, i.Namespace, i.Name)
	if err != nil {
		return nil, err
	}
	where.UnapprovedParameters = i.unapproved(ctx)

	accepted, wanted := i.Status.ExternalProperties, i.properties(set, target.wantedPlan)
	if upgraded := i.upgradeProperties(target); upgraded != nil {
		wanted, values = upgraded, nil
	}
	body := osb.UpdateRequest{
		ServiceID:      target.ServiceID,
		PlanID:         planID(wanted), // The specification lets it be left out, but not every broker does.
		Context:        where,
		Parameters:     values,
		PreviousValues: osb.PreviousValues{ServiceID: target.ServiceID, PlanID: planID(accepted), MaintenanceInfo: maintenanceInfo(accepted)},
	}
	if wanted.MaintenanceVersion != accepted.MaintenanceVersion {
		body.MaintenanceInfo = maintenanceInfo(wanted)
	}

	i.Status.InProgressProperties = wanted
	return func(ctx context.Context, broker *osb.Client) (osb.Result, error) {
		return broker.Update(ctx, target.Target, body)
	}, nil
}

// updateParameters returns the parameters to send, or nil for none. After a request
// that did not succeed, the broker may be anywhere between that and what it accepted.
func (i *instance) updateParameters(set parameters.Set, target brokerTarget) (map[string]any, error) {
	accepted, unconfirmed := i.Status.ExternalProperties, i.Status.InProgressProperties
	// An update that changes nothing asks the broker to restore the instance, and it may have lost the parameters too.
	planChanges := target.wantedPlan.EntrySpec().ExternalID != planID(accepted)
	if planChanges && set.Checksum() == accepted.ParameterChecksum && unconfirmed == nil {
		return nil, nil
	}
	schema := target.wantedPlan.PlanSpec().InstanceUpdateParameterSchema
	allowed := set.ForUpdate(schema, accepted.Parameters)
	if err := allowed.Check(schema); err != nil {
		return nil, badParameters(err)
	}
	if target.broker.BrokerSpec().UpdateParameters != v1beta1.UpdateParametersChanged {
		return allowed.Values, nil
	}
	changed := set.ChangedSince(accepted.Parameters, accepted.ParameterChecksum)
	if unconfirmed != nil {
		changed = changed.Union(set.ChangedSince(unconfirmed.Parameters, unconfirmed.ParameterChecksum))
	}
	return allowed.Only(changed), nil
}

// upgradeProperties returns the instance as it is, at its plan's present maintenance version.
// It returns nil if the instance has that version, or is moving off a plan that is no longer offered.
func (i *instance) upgradeProperties(target brokerTarget) *v1beta1.ServiceInstancePropertiesState {
	upgraded, plan := i.Status.ExternalProperties.DeepCopy(), target.plan
	if target.wantedPlan.EntrySpec().ExternalID == planID(upgraded) {
		plan = target.wantedPlan
	} else if plan.GetName() == "" || plan.EntryStatus().RemovedFromBrokerCatalog {
		return nil
	}
	if maintenanceVersion(plan) == upgraded.MaintenanceVersion {
		return nil
	}
	if unconfirmed := i.Status.InProgressProperties; unconfirmed != nil {
		upgraded.PropertiesState = unconfirmed.PropertiesState
	}
	upgraded.MaintenanceVersion, upgraded.UserInfo = maintenanceVersion(plan), i.Spec.UserInfo
	return upgraded
}
