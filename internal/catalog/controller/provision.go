package controller

import (
	"context"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

func (i *instance) provision(ctx context.Context, target brokerTarget) (request, error) {
	// A request that the broker may have seen is repeated as it was.
	if !i.record().Held() {
		i.Status.DefaultProvisionParameters = parameters.Defaults(target.class.EntrySpec().DefaultProvisionParameters, target.plan.EntrySpec().DefaultProvisionParameters)
	}
	set, err := i.parameters(ctx)
	if err != nil {
		return nil, err
	}
	plan := target.plan.PlanSpec()
	if err := set.Check(plan.InstanceCreateParameterSchema); err != nil {
		return nil, badParameters(err)
	}
	where, namespaceID, err := i.c.brokerContext(ctx, i.Namespace, i.Name)
	if err != nil {
		return nil, err
	}
	where.UnapprovedParameters = i.unapproved(ctx)

	i.Status.InProgressProperties = i.properties(set, target.plan)
	body := osb.ProvisionRequest{
		ServiceID:        target.ServiceID,
		PlanID:           plan.ExternalID,
		OrganizationGUID: where.ClusterID,
		SpaceGUID:        namespaceID,
		Context:          where,
		Parameters:       set.Values,
		MaintenanceInfo:  maintenanceInfo(i.Status.InProgressProperties),
	}
	return func(ctx context.Context, broker *osb.Client) (osb.Result, error) {
		return broker.Provision(ctx, target.Target, body)
	}, nil
}

// update asks for what differs from what the broker accepted. After a request
// that did not succeed, the broker may be anywhere between the two.
func (i *instance) update(ctx context.Context, target brokerTarget) (request, error) {
	set, err := i.parameters(ctx)
	if err != nil {
		return nil, err
	}
	where, _, err := i.c.brokerContext(ctx, i.Namespace, i.Name)
	if err != nil {
		return nil, err
	}
	where.UnapprovedParameters = i.unapproved(ctx)
	accepted, unconfirmed, wanted := i.Status.ExternalProperties, i.Status.InProgressProperties, i.properties(set, target.plan)

	body := osb.UpdateRequest{
		ServiceID:      target.ServiceID,
		Context:        where,
		PreviousValues: osb.PreviousValues{ServiceID: target.ServiceID, PlanID: planID(accepted), MaintenanceInfo: maintenanceInfo(accepted)},
	}
	if id := planID(wanted); id != planID(accepted) || unconfirmed != nil && id != planID(unconfirmed) {
		body.PlanID = id
	}
	if wanted.MaintenanceVersion != accepted.MaintenanceVersion {
		body.MaintenanceInfo = maintenanceInfo(wanted)
	}
	// An update that changes nothing asks the broker to restore the instance, and it may have lost the parameters too.
	if wanted.ParameterChecksum != accepted.ParameterChecksum || unconfirmed != nil || body.PlanID == "" && body.MaintenanceInfo == nil {
		schema := target.plan.PlanSpec().InstanceUpdateParameterSchema
		allowed := set.ForUpdate(schema, accepted.Parameters)
		if err := allowed.Check(schema); err != nil {
			return nil, badParameters(err)
		}
		body.Parameters = allowed.Values
	}

	i.Status.InProgressProperties = wanted
	return func(ctx context.Context, broker *osb.Client) (osb.Result, error) {
		return broker.Update(ctx, target.Target, body)
	}, nil
}

func (i *instance) properties(set parameters.Set, plan v1beta1.Plan) *v1beta1.ServiceInstancePropertiesState {
	spec := plan.PlanSpec()
	state := &v1beta1.ServiceInstancePropertiesState{PropertiesState: properties(set, &i.Spec.RequestSpec)}
	if plan.GetNamespace() == "" {
		state.ClusterServicePlanExternalName, state.ClusterServicePlanExternalID = spec.ExternalName, spec.ExternalID
	} else {
		state.ServicePlanExternalName, state.ServicePlanExternalID = spec.ExternalName, spec.ExternalID
	}
	if spec.MaintenanceInfo != nil {
		state.MaintenanceVersion = spec.MaintenanceInfo.Version
	}
	return state
}

func maintenanceInfo(state *v1beta1.ServiceInstancePropertiesState) *osb.MaintenanceInfo {
	if state.MaintenanceVersion == "" {
		return nil
	}
	return &osb.MaintenanceInfo{Version: state.MaintenanceVersion}
}
