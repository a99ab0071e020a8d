package controller

import (
	"context"
	"errors"

	"k8s.io/utils/ptr"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
	"github.com/tsbup/tsbup/internal/osb"
)

func (i *instance) provision(ctx context.Context, target brokerTarget) (request, error) {
	// A request that the broker may have seen keeps its defaults.
	if !i.record().Held() {
		i.Status.DefaultProvisionParameters = parameters.Defaults(target.class.EntrySpec().DefaultProvisionParameters, target.wantedPlan.EntrySpec().DefaultProvisionParameters)
	}
	set, err := i.parameters(ctx)
	if err != nil {
		return nil, err
	}
	plan := target.wantedPlan.PlanSpec()
	if err := set.Check(plan.InstanceCreateParameterSchema); err != nil {
		return nil, badParameters(err)
	}
	where, namespaceID, err := i.c.brokerContext(ctx, i.Namespace, i.Name)
	if err != nil {
		return nil, err
	}
	where.UnapprovedParameters = i.unapproved(ctx)

	// If an earlier request may have worked, that stays on record until the broker has judged this one.
	wanted := i.properties(set, target.wantedPlan)
	if !i.record().Held() || i.Status.InProgressProperties == nil {
		i.Status.InProgressProperties = wanted
	}
	body := osb.ProvisionRequest{
		ServiceID:        target.ServiceID,
		PlanID:           plan.ExternalID,
		OrganizationGUID: where.ClusterID,
		SpaceGUID:        namespaceID,
		Context:          where,
		Parameters:       set.Values,
		MaintenanceInfo:  maintenanceInfo(wanted),
	}
	return func(ctx context.Context, broker *osb.Client) (osb.Result, error) {
		result, err := broker.Provision(ctx, target.Target, body)
		if failure, failed := errors.AsType[*osb.Error](err); !failed || failure.Final() && !osb.IsConflict(err) {
			i.Status.InProgressProperties = wanted
		}
		return result, err
	}, nil
}

func (i *instance) properties(set parameters.Set, plan v1beta1.Plan) *v1beta1.ServiceInstancePropertiesState {
	spec := plan.PlanSpec()
	state := &v1beta1.ServiceInstancePropertiesState{PropertiesState: properties(set, &i.Spec.RequestSpec), MaintenanceVersion: maintenanceVersion(plan)}
	if plan.GetNamespace() == "" {
		state.ClusterServicePlanExternalName, state.ClusterServicePlanExternalID = spec.ExternalName, spec.ExternalID
	} else {
		state.ServicePlanExternalName, state.ServicePlanExternalID = spec.ExternalName, spec.ExternalID
	}
	return state
}

func maintenanceVersion(plan v1beta1.Plan) string {
	return ptr.Deref(plan.PlanSpec().MaintenanceInfo, v1beta1.MaintenanceInfo{}).Version
}

func maintenanceInfo(state *v1beta1.ServiceInstancePropertiesState) *osb.MaintenanceInfo {
	if state.MaintenanceVersion == "" {
		return nil
	}
	return &osb.MaintenanceInfo{Version: state.MaintenanceVersion}
}
