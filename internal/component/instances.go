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

// CheckUnused refuses the removal of components on which instances depend.
func (c *Cluster) CheckUnused(ctx context.Context, components []Component) error {
	if len(components) == 0 {
		return nil
	}
	name := components[len(components)-1].Name
	// A catalog that is not registered has never had instances, or has lost them to a removal that was cut short.
	if err := c.Client.Get(ctx, client.ObjectKeyFromObject(aggregation.APIServices()[0]), &apiregistrationv1.APIService{}); err != nil {
		return client.IgnoreNotFound(err)
	}
	if err := c.catalogDown(ctx); err != nil {
		return failure.Hint(fmt.Errorf("cannot tell whether instances depend on %s: %w", name, err), "repair the catalog with tsbup start, or go on with --force")
	}
	instances, err := c.dependents(ctx, components)
	if err != nil || len(instances) == 0 {
		return err
	}
	var names []string
	for _, instance := range instances {
		names = append(names, client.ObjectKeyFromObject(&instance).String())
	}
	return failure.Hint(fmt.Errorf("cannot disable %s, on which these instances depend: %s", name, listSome(names)),
		"deprovision them first, or add --force to have them deprovisioned and their data deleted")
}

func (c *Cluster) catalogDown(ctx context.Context) error {
	return ready.Once(ctx, c.catalogServed()...)
}

// dependents returns the instances that cannot do without one of components.
func (c *Cluster) dependents(ctx context.Context, components []Component) ([]v1beta1.ServiceInstance, error) {
	var instances v1beta1.ServiceInstanceList
	if err := c.Client.List(ctx, &instances); err != nil || slices.Contains(Names(components), Catalog) {
		return instances.Items, err
	}
	var classes v1beta1.ClusterServiceClassList
	if err := c.Client.List(ctx, &classes); err != nil {
		return nil, err
	}
	ofBroker := map[string]bool{}
	for _, class := range classes.Items {
		ofBroker[class.Name] = class.Spec.ClusterServiceBrokerName == registration().Name
	}
	return slices.DeleteFunc(instances.Items, func(instance v1beta1.ServiceInstance) bool {
		ref := instance.Spec.ClusterServiceClassRef
		return ref == nil || !ofBroker[ref.Name]
	}), nil
}

// deprovision never takes a finalizer off: an instance that its broker did not delete may be costing money.
func (c *Cluster) deprovision(ctx context.Context, components []Component, r steps.Reporter) error {
	instances, err := c.dependents(ctx, components)
	if err != nil {
		return err
	}
	var bindings v1beta1.ServiceBindingList
	if err := c.Client.List(ctx, &bindings); err != nil {
		return err
	}
	var doomed []client.Object
	for _, binding := range bindings.Items {
		if slices.Contains(Names(components), Catalog) || slices.ContainsFunc(instances, func(instance v1beta1.ServiceInstance) bool {
			return instance.Namespace == binding.Namespace && instance.Name == binding.Spec.InstanceRef.Name
		}) {
			doomed = append(doomed, &binding)
		}
	}
	for _, instance := range instances {
		doomed = append(doomed, &instance)
	}
	for _, object := range doomed {
		if err := c.delete(ctx, object); err != nil {
			return err
		}
	}

	checks := []ready.Check{{Watch: []client.ObjectList{&v1beta1.ServiceInstanceList{}}, Run: func(ctx context.Context) error {
		left, err := c.dependents(ctx, components)
		if err != nil || len(left) == 0 {
			return err
		}
		err = fmt.Errorf("instance %s is still being deprovisioned", client.ObjectKeyFromObject(&left[0]))
		if condition := meta.FindStatusCondition(left[0].Status.Conditions, v1beta1.ConditionReady); condition != nil {
			err = fmt.Errorf("%w: %s", err, condition.Message)
		}
		return failure.Hint(err, "to give up on an instance whose broker is gone for good: tsbup deprovision NAME --abandon")
	}}}
	for _, binding := range doomed[:len(doomed)-len(instances)] {
		checks = append(checks, c.gone("binding", binding))
	}
	return c.Await(ctx, r, checks...)
}
