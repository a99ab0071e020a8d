package console

import (
	"context"

	"github.com/tsbup/tsbup/internal/catalog/services"
)

// ping answers whoever has the token. The page asks when a WebSocket fails, which gives no reason.
func ping(context.Context, request) (any, error) { return struct{}{}, nil }

func provision(ctx context.Context, r request) (any, error) {
	order, err := readOrder(r)
	if err != nil {
		return nil, err
	}
	instance, err := r.client.Provision(ctx, order)
	return instance.Instance, err
}

// update changes an instance's parameters, or with no change retries it.
func update(ctx context.Context, r request) (any, error) {
	var change struct {
		Parameters map[string]any `json:"parameters"`
		Unset      []string       `json:"unset"`
	}
	if err := r.decode(&change); err != nil {
		return nil, err
	}
	instance, err := r.client.Update(ctx, r.PathValue("name"), services.Change{Parameters: change.Parameters, Unset: change.Unset})
	return instance.Instance, err
}

// deprovision takes the bindings too, as the page's question has said.
func deprovision(ctx context.Context, r request) (any, error) {
	return nil, r.client.Deprovision(ctx, r.PathValue("name"), services.Removal{Unbind: true})
}

func bind(ctx context.Context, r request) (any, error) {
	var order struct {
		Name       string         `json:"name"`
		Parameters map[string]any `json:"parameters"`
	}
	if r.ContentLength != 0 {
		if err := r.decode(&order); err != nil {
			return nil, err
		}
	}
	return r.client.Bind(ctx, services.BindOrder{Instance: r.PathValue("name"), Name: order.Name, Parameters: order.Parameters})
}

func unbind(ctx context.Context, r request) (any, error) {
	return nil, r.client.Unbind(ctx, r.PathValue("name"), services.Removal{})
}

func credentials(ctx context.Context, r request) (any, error) {
	return r.client.Credentials(ctx, r.PathValue("name"))
}
