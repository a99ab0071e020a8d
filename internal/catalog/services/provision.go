package services

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
)

// ErrExists marks the refusal of a name that something else already has.
var ErrExists = errors.New("already exists")

// Provision creates an instance and waits until it is ready. An order that was
// placed before is taken up where it stands, and tried again if it failed.
func (c *Client) Provision(ctx context.Context, order Order) (InstanceDetail, error) {
	instance, _, _, err := c.place(ctx, order, false)
	if err == nil {
		_, err = c.finish(ctx, instance, order.Bind, order.binding())
	}
	if err != nil {
		return InstanceDetail{}, err
	}
	return c.Instance(ctx, order.Name)
}

// Ensure makes an instance be as ordered, creating, updating or repairing it, binds
// it if its class has credentials, and waits for both. It writes only what differs.
func (c *Client) Ensure(ctx context.Context, order Order) (changed bool, err error) {
	instance, o, changed, err := c.place(ctx, order, true)
	if err == nil && instance.Status.ProvisionStatus == v1beta1.Provisioned {
		err = c.awaitUsable(ctx, instance, o)
	}
	if err != nil {
		return changed, err
	}
	bound, err := c.finish(ctx, instance, o.bindable(), order.binding())
	return changed || bound, err
}

// place creates the ordered instance, or returns the one that has its name.
func (c *Client) place(ctx context.Context, order Order, update bool) (instance *v1beta1.ServiceInstance, o offer, changed bool, err error) {
	err = retryOnRace(func() error {
		instance, o, changed, err = c.tryToPlace(ctx, order, update)
		return err
	})
	return instance, o, changed, err
}

// retryOnRace repeats a read and the write that follows from it while someone else writes in between.
func retryOnRace(attempt func() error) error {
	return retry.OnError(retry.DefaultRetry, func(err error) bool { return apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) }, attempt)
}

func (c *Client) tryToPlace(ctx context.Context, order Order, update bool) (_ *v1beta1.ServiceInstance, _ offer, changed bool, _ error) {
	if err := checkName("instance", order.Name); err != nil {
		return nil, offer{}, false, err
	}
	existing := &v1beta1.ServiceInstance{}
	if err := c.Kube.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: order.Name}, existing); apierrors.IsNotFound(err) {
		existing = nil
	} else if err != nil {
		return nil, offer{}, false, fmt.Errorf("read instance %s: %w", order.Name, err)
	}
	wanted, o, err := c.draft(ctx, order, existing)
	if err != nil {
		return nil, o, false, err
	}
	// Ensure binds whatever can be bound.
	if order.Bind || update && o.bindable() {
		if err := c.CheckBindingName(ctx, order); err != nil {
			return nil, o, false, err
		}
	}
	if existing != nil {
		changed, err = c.converge(ctx, existing, wanted, o, update, order.SecretsChecked)
		return existing, o, changed, err
	}
	if err = c.prepareNodes(ctx, wanted, o, true); err == nil {
		err = c.create(ctx, wanted)
	}
	return wanted, o, err == nil, err
}

// converge retries instance if it failed. If it has another plan or other
// parameters than wanted, it is updated where that is allowed, and else refused.
// Where an update is allowed, it is also repaired and brought up to its template.
func (c *Client) converge(ctx context.Context, instance, wanted *v1beta1.ServiceInstance, o offer, update, approved bool) (changed bool, _ error) {
	name := instance.Name
	if instance.DeletionTimestamp != nil {
		return false, failure.Hint(fmt.Errorf("instance %s %w, and is being deleted", name, ErrExists),
			"wait for that with: tsbup deprovision %s%s", name, namespaceFlag(c.Namespace))
	}

	if !hasClass(instance, o) {
		return false, failure.Hint(fmt.Errorf("instance %s %w, of another class", name, ErrExists),
			"pick another name, or delete it and its data with: tsbup deprovision %s --unbind%s", name, namespaceFlag(c.Namespace))
	}
	samePlan := hasPlan(instance, wanted, o)
	same := samePlan && sameRequest(instance.Spec.RequestSpec, wanted.Spec.RequestSpec)
	if !same && !update {
		return false, failure.Hint(fmt.Errorf("instance %s %w, with another plan or other parameters", name, ErrExists),
			"pick another name, or change it with: tsbup update %s%s", name, namespaceFlag(c.Namespace))
	}

	var why string
	switch _, _, status := inspect(instance); {
	case !same:
	case status.State == Failed:
		why = "failed: " + status.Message
	case update && status.Ready:
		why = c.whyUpdate(ctx, instance, o)
	}
	if same && why == "" {
		return false, nil
	}
	if same && len(instance.Spec.ParametersFrom) > 0 && !approved {
		// A retry approves whatever anyone has written to those Secrets, so it has to be asked for.
		return false, failure.Hint(fmt.Errorf("instance %s %s", name, why),
			"read its parametersFrom Secrets, then approve them and retry with: tsbup update %s%s", name, namespaceFlag(c.Namespace))
	}
	if err := c.prepareNodes(ctx, wanted, o, false); err != nil {
		return false, err
	}
	return true, c.revise(ctx, instance, func() {
		if !samePlan {
			lookup.SetPlan(&instance.Spec.PlanReference, o.plan)
		}
		instance.Spec.Parameters, instance.Spec.ParametersFrom = wanted.Spec.Parameters, wanted.Spec.ParametersFrom
	})
}

func sameRequest(a, b v1beta1.RequestSpec) bool {
	return sameParameters(a.Parameters, b.Parameters) && equality.Semantic.DeepEqual(a.ParametersFrom, b.ParametersFrom)
}

// finish waits for an instance, and then for the named binding, which it makes if there is none.
func (c *Client) finish(ctx context.Context, instance *v1beta1.ServiceInstance, bind bool, name string) (bound bool, err error) {
	if _, err := await(ctx, c, instance, untilReady); err != nil || !bind {
		return false, err
	}
	binding := c.newBinding(name, instance.Name)
	binding.Labels = maps.Clone(instance.Labels)
	maps.DeleteFunc(binding.Labels, func(key, _ string) bool { return catalogLabel(key) })
	if binding, bound, err = c.placeBinding(ctx, binding, false); err == nil {
		_, err = await(ctx, c, binding, untilReady)
	}
	return bound, err
}

func (c *Client) create(ctx context.Context, obj client.Object) error {
	kind, _, _ := inspect(obj)
	switch err := c.Kube.Create(ctx, obj); {
	case apierrors.IsNotFound(err) && obj.GetNamespace() != "":
		return failure.Hint(failure.Usagef("there is no namespace %q", obj.GetNamespace()), "create it with: kubectl create namespace %s", obj.GetNamespace())
	case err != nil:
		return fmt.Errorf("create %s %s: %w", kind, obj.GetName(), err)
	}
	return nil
}
