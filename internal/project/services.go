package project

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/steps"
)

func (a *applier) serviceSteps() []step {
	var work []step
	all := a.env.AllServices()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		service := all[name]
		order := services.Order{Name: name, Class: service.Class, Traits: service.Traits, Plan: service.Plan, Parameters: service.Parameters}
		work = append(work, step{"service " + name, true, func(ctx context.Context, r steps.Reporter) error {
			return services.Explain(a.ensureService(ctx, order, r))
		}})
	}
	return work
}

func (a *applier) ensureService(ctx context.Context, order services.Order, r steps.Reporter) error {
	existing := &v1beta1.ServiceInstance{}
	err := a.kube.Get(ctx, client.ObjectKey{Namespace: a.Namespace, Name: order.Name}, existing)
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("read instance %s: %w", order.Name, err)
	}
	_, inFile := a.env.Services[order.Name]
	switch {
	case inFile && err != nil:
		order.Labels = a.ownerLabels()
	case inFile:
		if err := a.adopt(ctx, existing); err != nil {
			return fmt.Errorf("label instance %s: %w", order.Name, err)
		}
	case existing.Spec.Parameters != nil:
		// --with says nothing of parameters, so an instance keeps those that it has.
		if err := json.Unmarshal(existing.Spec.Parameters.Raw, &order.Parameters); err != nil {
			return fmt.Errorf("read the parameters of instance %s: %w", order.Name, err)
		}
	}
	// The file has no key for these, so they are the user's own addition.
	for _, source := range existing.Spec.ParametersFrom {
		if source.SecretKeyRef != nil {
			order.ParametersFrom = append(order.ParametersFrom, *source.SecretKeyRef)
		}
	}
	_, err = a.reportingTo(r).Ensure(ctx, order)
	return err
}

// reportingTo returns a client of the catalog for one step.
func (a *applier) reportingTo(r steps.Reporter) *services.Client {
	catalog := a.catalog.In(a.Namespace)
	catalog.OnProgress = func(p services.Progress) { r.Progress(p.Message) }
	if a.LoadImages != nil {
		catalog.LoadImages = func(ctx context.Context, images []string) error {
			// The node may have ways to pull that the engine lacks, and will say if it has not.
			if _, err := a.LoadImages(ctx, images...); err != nil && ctx.Err() == nil {
				r.Warning(err.Error())
			}
			return ctx.Err()
		}
	}
	return catalog
}
