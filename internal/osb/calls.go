package osb

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// Target is the instance, or with a BindingID the binding, that a call is about.
type Target struct {
	InstanceID, BindingID string
	ServiceID, PlanID     string
	// User is who caused the call, if anyone did.
	User *Identity
}

func (t Target) request(method, suffix string, query url.Values, body any) request {
	path := "/v2/service_instances/" + url.PathEscape(t.InstanceID)
	if t.BindingID != "" {
		path += "/service_bindings/" + url.PathEscape(t.BindingID)
	}
	return request{method: method, path: path + suffix, query: query, user: t.User, body: body}
}

func (t Target) query() url.Values {
	return url.Values{QueryServiceID: {t.ServiceID}, QueryPlanID: {t.PlanID}}
}

// Result is a broker's acceptance of a request.
type Result struct {
	// Async means that the work goes on; [Client.Poll] follows it by Operation.
	Async bool `json:"-"`
	// RetryAfter is how long the broker asked to be left alone, if it did.
	RetryAfter time.Duration `json:"-"`

	InstanceResponse
	Binding
}

// Provision creates an instance.
func (c *Client) Provision(ctx context.Context, t Target, body ProvisionRequest) (Result, error) {
	return c.change(ctx, t.request(http.MethodPut, "", url.Values{}, body), http.StatusOK, http.StatusCreated)
}

// Update changes an instance.
func (c *Client) Update(ctx context.Context, t Target, body UpdateRequest) (Result, error) {
	return c.change(ctx, t.request(http.MethodPatch, "", url.Values{}, body), http.StatusOK)
}

// Bind creates a binding. If the result is asynchronous, the credentials come from [Client.Fetch].
func (c *Client) Bind(ctx context.Context, t Target, body BindRequest) (Result, error) {
	return c.change(ctx, t.request(http.MethodPut, "", url.Values{}, body), http.StatusOK, http.StatusCreated)
}

// Delete deprovisions or unbinds. It succeeds if the target is already gone.
func (c *Client) Delete(ctx context.Context, t Target) (Result, error) {
	result, err := c.change(ctx, t.request(http.MethodDelete, "", t.query(), nil), http.StatusOK)
	// A 200 says that it is done, and there is nothing in its body to miss.
	if status := statusOf(err); status == http.StatusGone || status == http.StatusOK {
		return Result{}, nil
	}
	return result, err
}

// IsConflict reports whether err is a broker's 409: it already has something with the ID.
func IsConflict(err error) bool { return statusOf(err) == http.StatusConflict }

func statusOf(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Status
	}
	return 0
}

// change sends a request that ends in one of the statuses done, or goes on asynchronously.
func (c *Client) change(ctx context.Context, r request, done ...int) (Result, error) {
	r.query.Set(QueryAcceptsIncomplete, "true")
	var result Result
	resp, err := c.call(ctx, r, &result, append(done, http.StatusAccepted)...)
	if err != nil {
		return Result{}, err
	}
	if len(result.Operation) > MaxOperationLength {
		return Result{}, resp.malformed(fmt.Errorf("operation is longer than %d characters", MaxOperationLength))
	}
	result.Async, result.RetryAfter = resp.status == http.StatusAccepted, resp.retryAfter
	return result, nil
}

// Progress is the answer to a poll.
type Progress struct {
	LastOperation
	// RetryAfter is how long the broker asked to be left alone, if it did.
	RetryAfter time.Duration
}

// Poll asks how far an operation has come. The end of a deletion may come as
// an [*Error] with status 410.
func (c *Client) Poll(ctx context.Context, t Target, operation string) (Progress, error) {
	query := t.query()
	if operation != "" {
		query.Set(QueryOperation, operation)
	}
	var last LastOperation
	resp, err := c.call(ctx, t.request(http.MethodGet, "/last_operation", query, nil), &last, http.StatusOK)
	if err != nil {
		return Progress{}, err
	}
	if !slices.Contains([]State{StateInProgress, StateSucceeded, StateFailed}, last.State) {
		return Progress{}, resp.malformed(errors.New("it has no valid state"))
	}
	return Progress{last, resp.retryAfter}, nil
}

// Fetch gets an instance or a binding from a broker that has instances_retrievable or bindings_retrievable.
func (c *Client) Fetch(ctx context.Context, t Target) (Result, error) {
	var result Result
	_, err := c.call(ctx, t.request(http.MethodGet, "", t.query(), nil), &result, http.StatusOK)
	return result, err
}

// call sends r, and decodes the body of a success into v.
func (c *Client) call(ctx context.Context, r request, v any, successes ...int) (*response, error) {
	resp, err := c.do(ctx, r)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(successes, resp.status) {
		return nil, resp.refusal()
	}
	return resp, resp.decode(v)
}
