package console

import (
	"context"

	"github.com/tsbup/tsbup/internal/catalog/services"
)

func provision(ctx context.Context, r request) (any, error) {
	order, err := readOrder(r)
	if err != nil {
		return nil, err
	}
	instance, err := r.client.Provision(ctx, order)
	return instance.Instance, err
}

// deprovision takes the bindings too, as the page's question has said.
func deprovision(ctx context.Context, r request) (any, error) {
	return nil, r.client.Deprovision(ctx, r.PathValue("name"), services.Removal{Unbind: true})
}

func bind(ctx context.Context, r request) (any, error) {
	return r.client.Bind(ctx, services.BindOrder{Instance: r.PathValue("name")})
}

func unbind(ctx context.Context, r request) (any, error) {
	return nil, r.client.Unbind(ctx, r.PathValue("name"), services.Removal{})
}

func credentials(ctx context.Context, r request) (any, error) {
	return r.client.Credentials(ctx, r.PathValue("name"))
}
