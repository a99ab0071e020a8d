package component

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/aggregation"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// dependents are what cannot do without a component.
type dependents struct {
	instances []v1beta1.ServiceInstance
	bindings  []v1beta1.ServiceBinding
}

// withDependents returns the most basic of components that can have dependents. Those of the others are among its own.
func withDependents(components []Component) (Component, bool) {
	for _, c := range slices.Backward(components) {
		if c.dependents != nil {
			return c, true
		}
	}
	return Component{}, false
}

// CheckUnused refuses the removal of components on which instances depend.
func (c *Cluster) CheckUnused(ctx context.Context, components []Component) error {
	component, found := withDependents(components)
	if !found {
		return nil
	}
	// A catalog that is not registered has never had instances, or has lost them to a removal that was cut short.
	if err := c.Client.Get(ctx, client.ObjectKey{Name: aggregation.Main()}, &apiregistrationv1.APIService{}); err != nil {
		return client.IgnoreNotFound(err)
	}
	if err := c.catalogDown(ctx); err != nil {
		return failure.Hint(fmt.Errorf("cannot tell whether instances depend on %s: %w", component.Name, err), "repair the catalog with tsbup start, or go on with --force")
	}
	used, err := component.dependents(c, ctx)
	if err != nil || len(used.instances) == 0 {
		return err
	}
	var names []string
	for _, instance := range used.instances {
		names = append(names, client.ObjectKeyFromObject(&instance).String())
	}
	return failure.Hint(fmt.Errorf("cannot disable %s, on which these instances depend: %s", component.Name, listSome(names)),
		"deprovision them first, or add --force to have them deprovisioned and their data deleted")
}

// deprovision never takes a finalizer off: an instance that its broker did not delete may be costing money.
func (c *Cluster) deprovision(ctx context.Context, components []Component, r steps.Reporter) error {
	component, found := withDependents(components)
	if !found {
		return nil
	}
	if err := c.catalogDown(ctx); err != nil {
		r.Warning(fmt.Sprintf("what the catalog's instances made stays behind, since it does not answer: %v", err))
		return nil
	}
	doomed, err := component.dependents(c, ctx)
	var unbound []ready.Check
	for i := 0; i < len(doomed.bindings) && err == nil; i++ {
		err, unbound = c.delete(ctx, &doomed.bindings[i]), append(unbound, c.gone("binding", &doomed.bindings[i]))
	}
	for i := 0; i < len(doomed.instances) && err == nil; i++ {
		err = c.delete(ctx, &doomed.instances[i])
	}
	if err != nil {
		return err
	}

	deprovisioned := ready.Check{Watch: []client.ObjectList{&v1beta1.ServiceInstanceList{}}, Run: func(ctx context.Context) error {
		left, err := component.dependents(c, ctx)
		if err != nil || len(left.instances) == 0 {
			return err
		}
		instance := &left.instances[0]
		err = fmt.Errorf("instance %s is still being deprovisioned", client.ObjectKeyFromObject(instance))
		if condition := meta.FindStatusCondition(instance.Status.Conditions, v1beta1.ConditionReady); condition != nil {
			err = fmt.Errorf("%w: %s", err, condition.Message)
		}
		return failure.Hint(err, "to give up on an instance whose broker is gone for good: tsbup deprovision NAME --abandon")
	}}
	return c.Await(ctx, r, append([]ready.Check{deprovisioned}, unbound...)...)
}
