package services

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
)

// Change is an update of an instance. The zero Change sends it to its broker again as it is.
type Change struct {
	Plan string
	// Parameters are set over those that the instance has, and Unset are dropped from them.
	Parameters map[string]any
	Unset      []string
	// ParametersFrom, if any, replace the instance's.
	ParametersFrom []v1beta1.SecretKeyReference
}

// Update changes an instance and waits until it is ready again, and its bindings have the new credentials.
func (c *Client) Update(ctx context.Context, name string, change Change) (InstanceDetail, error) {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return InstanceDetail{}, err
	}
	o, err := c.offerAfter(ctx, instance, change.Plan)
	if err != nil {
		return InstanceDetail{}, err
	}
	parameters, err := edited(decodeLoosely[map[string]any](instance.Spec.Parameters), o.updateSchema(), change.Parameters, change.Unset)
	if err != nil {
		return InstanceDetail{}, err
	}
	if err := checkChange(instance, o.updateSchema(), change, parameters); err != nil {
		return InstanceDetail{}, err
	}
	wanted := instance.DeepCopy()
	wanted.Spec.Parameters = encode(parameters)
	if err := c.prepareNodes(ctx, wanted, o, false); err != nil {
		return InstanceDetail{}, err
	}

	err = c.revise(ctx, instance, func() {
		instance.Spec.Parameters = wanted.Spec.Parameters
		if len(change.ParametersFrom) > 0 {
			instance.Spec.ParametersFrom = request(nil, change.ParametersFrom, "").ParametersFrom
		}
		if change.Plan != "" {
			lookup.SetPlan(&instance.Spec.PlanReference, o.plan)
		}
	})
	if err == nil {
		instance, err = c.awaitUpdate(ctx, instance, o)
	}
	if err == nil && !c.NoWait {
		err = c.awaitChecks(ctx, instance, c.credentialsCurrent(instance, o))
	}
	if err != nil {
		return InstanceDetail{}, err
	}
	return c.Instance(ctx, name)
}

// checkChange judges the numbers that change sets, among the parameters that instance will then have.
func checkChange(instance *v1beta1.ServiceInstance, s schema, change Change, parameters map[string]any) error {
	if len(instance.Spec.ParametersFrom)+len(change.ParametersFrom) == 0 {
		parameters = s.withDefaults(decodeLoosely[map[string]any](instance.Status.DefaultProvisionParameters), parameters)
	}
	return failure.Usage(s.checkNumbers(change.Parameters, parameters))
}

// PlanOf returns the plan of the named instance, with the parameters that an update takes.
func (c *Client) PlanOf(ctx context.Context, name string) (Plan, error) {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return Plan{}, err
	}
	o, err := c.offerAfter(ctx, instance, "")
	if err != nil {
		return Plan{}, err
	}
	plan := c.planView(o.class.EntrySpec().ExternalName, o)
	s := o.updateSchema()
	s.defaults = nil // The instance has those that it was provisioned with.
	plan.Parameters = s.parameters(c.ShowSecrets)
	return plan, nil
}

// awaitUpdate waits until an instance is ready. If its update fails and it still works, the error says so.
func (c *Client) awaitUpdate(ctx context.Context, instance *v1beta1.ServiceInstance, o offer) (*v1beta1.ServiceInstance, error) {
	instance, err := await(ctx, c, instance, untilReady)
	if err != nil && instanceView(instance, o, c.inspector().inspect(ctx, instance, o)).Status.State == NotUpdated {
		err = failure.Hint(err, "only the update failed: the instance is healthy, and has its data")
	}
	return instance, err
}

// offerAfter returns the instance's class with the named plan, or with its own if that is empty.
func (c *Client) offerAfter(ctx context.Context, instance *v1beta1.ServiceInstance, plan string) (o offer, err error) {
	if o.class, err = lookup.Class(ctx, c.Kube, instance); err != nil {
		return o, err
	}
	if plan == "" {
		o.plan, err = lookup.Plan(ctx, c.Kube, instance, o.class)
		return o, err
	}
	o.plan, err = c.planOf(ctx, o.class, byName(o.class.GetNamespace(), instance.Spec.ClusterServiceClassExternalName, plan))
	return o, err
}

// edited returns current with set, typed by s, put over it and unset taken out.
func edited(current map[string]any, s schema, set map[string]any, unset []string) (map[string]any, error) {
	typed, err := s.typed(set)
	if err != nil {
		return nil, err
	}
	values := map[string]any{}
	maps.Copy(values, current)
	for _, name := range unset {
		if _, ok := current[name]; !ok {
			return nil, failure.Suggest(failure.Usage(&ParameterError{name, "is not set"}), name, slices.Sorted(maps.Keys(current)))
		}
		delete(values, name)
	}
	maps.Copy(values, typed)
	return values, nil
}

// revise stores what edit does to instance's spec, and has the broker called even if that is nothing.
// If an operation is under way, the controller calls when that has ended.
func (c *Client) revise(ctx context.Context, instance *v1beta1.ServiceInstance, edit func()) error {
	if instance.DeletionTimestamp != nil {
		return fmt.Errorf("instance %s is being deleted", instance.Name)
	}
	before := instance.DeepCopy()
	edit()
	// Raising it also approves what the parametersFrom Secrets hold, which no other change should do on the side.
	if sameRequest(before.Spec.RequestSpec, instance.Spec.RequestSpec) && equality.Semantic.DeepEqual(before.Spec.PlanReference, instance.Spec.PlanReference) {
		instance.Spec.UpdateRequests++
	}
	if err := c.Kube.Patch(ctx, instance, client.MergeFrom(before)); err != nil {
		return fmt.Errorf("update instance %s: %w", instance.Name, err)
	}
	return nil
}
