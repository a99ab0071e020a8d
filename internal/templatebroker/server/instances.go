package server

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/templatebroker/instance"
	"github.com/tsbup/tsbup/internal/templatebroker/offering"
)

// accepted answers with an operation that tells the polls where the instance is.
func accepted(op templatev1.OperationType, namespace string) reply {
	return reply{status: http.StatusAccepted, body: osb.OperationResponse{Operation: string(op) + ":" + namespace}}
}

func (b *broker) provision(ctx context.Context, r *http.Request) (reply, error) {
	var body osb.ProvisionRequest
	if err := decode(r, &body); err != nil {
		return reply{}, err
	}
	ref, refErr := refOf(r, body.Context.Namespace)
	user, userErr := requiredUser(r)
	if err := cmp.Or(checkAsync(r), refErr, userErr, checkPlan(body.ServiceID, body.PlanID), checkMaintenance(body.MaintenanceInfo)); err != nil {
		return reply{}, err
	}
	if body.Context.Platform != osb.PlatformKubernetes || ref.Namespace == "" {
		return reply{}, badRequest("the context needs the platform %q and a namespace", osb.PlatformKubernetes)
	}

	order := instance.Order{
		Ref:        ref,
		Name:       body.Context.InstanceName,
		User:       user,
		Class:      body.ServiceID,
		Parameters: asText(body.Parameters),
		Unapproved: body.Context.UnapprovedParameters,
	}
	var err error
	if order.Template, err = b.catalog.RecentTemplate(ctx, body.ServiceID); err != nil {
		return reply{}, err
	}
	if order.Template != nil && template.MayRunImages(order.Template) {
		if order.Streams, err = b.catalog.Streams(ctx); err != nil {
			return reply{}, err
		}
	}
	switch result, err := b.instances.Provision(ctx, order); {
	case err != nil:
		return reply{}, err
	case result == instance.Existed:
		return reply{status: http.StatusOK, body: osb.InstanceResponse{}}, nil
	case result == instance.Created && r.Header.Get(osb.HeaderPrefer) == osb.PreferWait:
		return reply{status: http.StatusCreated, body: osb.InstanceResponse{}}, nil
	}
	return accepted(templatev1.OperationProvision, ref.Namespace), nil
}

func (b *broker) update(ctx context.Context, r *http.Request) (reply, error) {
	var body osb.UpdateRequest
	if err := decode(r, &body); err != nil {
		return reply{}, err
	}
	ref, refErr := refOf(r, body.Context.Namespace)
	user, userErr := requiredUser(r)
	planID := cmp.Or(body.PlanID, offering.PlanID(body.ServiceID))
	if err := cmp.Or(checkAsync(r), refErr, userErr, checkPlan(body.ServiceID, planID), checkMaintenance(body.MaintenanceInfo)); err != nil {
		return reply{}, err
	}
	current, err := b.catalog.Template(ctx, body.ServiceID)
	if err != nil {
		return reply{}, err
	}
	streams, err := b.catalog.Streams(ctx)
	if err != nil {
		return reply{}, err
	}
	namespace, err := b.instances.Update(ctx, instance.Change{
		Ref:        ref,
		Class:      body.ServiceID,
		User:       user,
		Parameters: asText(body.Parameters),
		Unapproved: body.Context.UnapprovedParameters,
		// The Service Catalog, known by its cluster ID, sends all parameters or
		// none. Other platforms send those that the user named this time.
		Complete: body.Parameters != nil && body.Context.ClusterID != "",
		Template: current,
		Streams:  streams,
	})
	return accepted(templatev1.OperationUpdate, namespace), absentAs(http.StatusBadRequest, err)
}

func (b *broker) deprovision(ctx context.Context, r *http.Request) (reply, error) {
	ref, refErr := refOf(r, "")
	user, userErr := optionalUser(r)
	if err := cmp.Or(checkAsync(r), checkDeletion(r), refErr, userErr); err != nil {
		return reply{}, err
	}
	namespace, err := b.instances.Deprovision(ctx, ref, user)
	return accepted(templatev1.OperationDeprovision, namespace), absentAs(http.StatusGone, err)
}

func (b *broker) fetchInstance(ctx context.Context, r *http.Request) (reply, error) {
	ref, err := refOf(r, "")
	if err != nil {
		return reply{}, err
	}
	found, err := b.instances.Describe(ctx, ref)
	return reply{status: http.StatusOK, body: osb.Instance{
		ServiceID:  found.Class,
		PlanID:     offering.PlanID(found.Class),
		Parameters: asAny(found.Parameters),
	}}, err
}

func (b *broker) pollInstance(ctx context.Context, r *http.Request) (reply, error) {
	opType, namespace, _ := strings.Cut(r.URL.Query().Get(osb.QueryOperation), ":")
	ref, err := refOf(r, namespace)
	if err != nil {
		return reply{}, err
	}
	progress, err := b.instances.Poll(ctx, ref)
	return lastOperation(templatev1.OperationType(opType), progress, err)
}

// lastOperation answers a poll for the operation asked, which a later one may have overtaken.
func lastOperation(asked templatev1.OperationType, latest instance.Progress, err error) (reply, error) {
	state := func(state osb.State, description string) (reply, error) {
		body := osb.LastOperation{State: state, Description: description}
		return reply{http.StatusOK, body, state == osb.StateInProgress && latest.AskAgain}, nil
	}
	absent := instance.Is(err, instance.Absent)
	building := asked == templatev1.OperationProvision || asked == templatev1.OperationUpdate
	switch {
	case instance.Is(err, instance.Busy):
		return state(osb.StateInProgress, err.Error())
	case err != nil && !absent:
		return reply{}, err
	case building && (absent || latest.Type == templatev1.OperationDeprovision):
		// A platform would go on polling after a 404.
		return state(osb.StateFailed, "the instance has been deleted")
	case asked == templatev1.OperationDeprovision && (absent || latest.Type != asked):
		return reply{status: http.StatusGone, body: osb.OperationResponse{}}, nil
	case absent:
		return reply{}, err
	case latest.Phase == templatev1.PhaseSucceeded, asked == templatev1.OperationProvision && latest.Type != asked:
		return state(osb.StateSucceeded, "")
	case latest.Phase == templatev1.PhaseFailed:
		return state(osb.StateFailed, latest.Message)
	}
	return state(osb.StateInProgress, latest.Message)
}
