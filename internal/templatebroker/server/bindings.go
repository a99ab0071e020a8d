package server

import (
	"cmp"
	"context"
	"net/http"

	"github.com/tsbup/tsbup/internal/osb"
)

func (b *broker) bind(ctx context.Context, r *http.Request) (reply, error) {
	var body osb.BindRequest
	if err := decode(r, &body); err != nil {
		return reply{}, err
	}
	ref, refErr := refOf(r, body.Context.Namespace)
	user, userErr := requiredUser(r)
	if err := cmp.Or(refErr, userErr, checkPlan(body.ServiceID, body.PlanID)); err != nil {
		return reply{}, err
	}
	if len(body.Parameters) > 0 {
		return reply{}, badRequest("a binding to a template's instance takes no parameters")
	}
	credentials, existed, err := b.instances.Bind(ctx, ref, body.ServiceID, r.PathValue("binding"), user)
	status := http.StatusCreated
	if existed {
		status = http.StatusOK
	}
	return reply{status: status, body: osb.Binding{Credentials: asAny(credentials)}}, absentAs(http.StatusBadRequest, err)
}

func (b *broker) fetchBinding(ctx context.Context, r *http.Request) (reply, error) {
	ref, refErr := refOf(r, "")
	user, userErr := optionalUser(r)
	if err := cmp.Or(refErr, userErr); err != nil {
		return reply{}, err
	}
	credentials, err := b.instances.Binding(ctx, ref, r.PathValue("binding"), user)
	return reply{status: http.StatusOK, body: osb.Binding{Credentials: asAny(credentials)}}, err
}

// pollBinding is for platforms that poll although binding is never asynchronous here.
func (b *broker) pollBinding(ctx context.Context, r *http.Request) (reply, error) {
	_, err := b.fetchBinding(ctx, r)
	return reply{status: http.StatusOK, body: osb.LastOperation{State: osb.StateSucceeded}}, err
}

func (b *broker) unbind(ctx context.Context, r *http.Request) (reply, error) {
	ref, refErr := refOf(r, "")
	if err := cmp.Or(checkDeletion(r), refErr); err != nil {
		return reply{}, err
	}
	err := b.instances.Unbind(ctx, ref, r.PathValue("binding"))
	return reply{status: http.StatusOK, body: osb.OperationResponse{}}, absentAs(http.StatusGone, err)
}
