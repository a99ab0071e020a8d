package services

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/failure"
)

// BindOrder asks for credentials to an instance.
type BindOrder struct {
	Instance string
	// Name is by default the instance's, and Secret by default Name.
	Name, Secret string
	// Parameters, ParametersFrom and ExternalID are as in an [Order].
	Parameters     map[string]any
	ParametersFrom []v1beta1.SecretKeyReference
	ExternalID     string
	Transforms     []v1beta1.SecretTransform
}

// Bind creates a binding and waits until its Secret is there. An order that was
// placed before is taken up where it stands, and tried again if it failed.
func (c *Client) Bind(ctx context.Context, order BindOrder) (BindingDetail, error) {
	instance, err := c.getInstance(ctx, order.Instance)
	if err != nil {
		return BindingDetail{}, err
	}
	binding := c.newBinding(cmp.Or(order.Name, order.Instance), order.Instance)
	binding.Spec.SecretName, binding.Spec.SecretTransforms = cmp.Or(order.Secret, binding.Name), order.Transforms
	if err := cmp.Or(checkName("binding", binding.Name), checkName("Secret", binding.Spec.SecretName)); err != nil {
		return BindingDetail{}, err
	}
	if err := refuseBindings(instance); err != nil {
		return BindingDetail{}, err
	}
	o, err := c.offerAfter(ctx, instance, "")
	if err != nil {
		return BindingDetail{}, fmt.Errorf("bind instance %s: %w", instance.Name, err)
	}
	if !o.bindable() {
		return BindingDetail{}, failure.Usagef("instance %s has no credentials to bind: its plan is not bindable", instance.Name)
	}
	parameters, err := o.bindSchema().complete(order.Parameters, len(order.ParametersFrom) > 0)
	if err != nil {
		return BindingDetail{}, err
	}
	binding.Spec.RequestSpec = request(parameters, order.ParametersFrom, order.ExternalID)

	// The binding would only say that its instance is not ready; the instance says why.
	if instance.Status.ProvisionStatus != v1beta1.Provisioned {
		if _, err := await(ctx, c, instance, untilReady); err != nil {
			return BindingDetail{}, err
		}
	}
	if binding, _, err = c.placeBinding(ctx, binding, true); err == nil {
		_, err = await(ctx, c, binding, untilReady)
	}
	if err != nil {
		return BindingDetail{}, err
	}
	return c.Binding(ctx, binding.Name)
}

// CheckBindable says why the named instance can get no binding as it is, if that is so.
func (c *Client) CheckBindable(ctx context.Context, name string) error {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return err
	}
	return refuseBindings(instance)
}

// refuseBindings lets an instance whose update failed be bound, since it still works.
func refuseBindings(instance *v1beta1.ServiceInstance) error {
	switch _, _, status := inspect(instance); {
	case status.State == Deleting:
		return fmt.Errorf("instance %s is being deleted, so it cannot be bound", instance.Name)
	case status.State == Failed && instance.Status.ExternalProperties == nil && !retryQueued(instance):
		return failure.Hint(fmt.Errorf("instance %s failed, so it cannot be bound: %s", instance.Name, status.Message),
			"correct or retry it with: tsbup update %s%s", instance.Name, namespaceFlag(instance.Namespace))
	}
	return nil
}

// CheckBindingName returns a [TakenError] if something else has the name of order's binding, or of its Secret.
func (c *Client) CheckBindingName(ctx context.Context, order Order) error {
	wanted, binding := c.newBinding(order.binding(), order.Name), &v1beta1.ServiceBinding{}
	if checkName("binding", wanted.Name) != nil {
		return nil // Nothing has such a name.
	}
	err := c.Kube.Get(ctx, client.ObjectKeyFromObject(wanted), binding)
	switch {
	case apierrors.IsNotFound(err):
		err = c.checkSecretName(ctx, wanted)
	case err != nil:
		return fmt.Errorf("read binding %s: %w", wanted.Name, err)
	case binding.Spec.InstanceRef != wanted.Spec.InstanceRef:
		err = &TakenError{"binding", wanted.Name, "to instance " + binding.Spec.InstanceRef.Name}
	}
	if order.Bind {
		return failure.Hint(err, "give the binding another name with --binding-name")
	}
	return failure.Hint(err, "give the service another name")
}

// checkSecretName refuses a new binding whose Secret is someone else's. What the user may not read is left to the controller.
func (c *Client) checkSecretName(ctx context.Context, wanted *v1beta1.ServiceBinding) error {
	name := wanted.Spec.SecretName
	bindings, _ := c.Bindings(ctx)
	for _, other := range bindings {
		if other.Secret == name && other.Name != wanted.Name && other.Status.State != Deleting {
			return &TakenError{"Secret", name, "for binding " + other.Name}
		}
	}
	// One that belongs to no binding that stays is about to be collected.
	if secret := c.secretMetadata(ctx, name); secret != nil && bindingOf(secret) == "" && secret.DeletionTimestamp == nil {
		return &TakenError{"Secret", name, "and does not belong to this binding"}
	}
	return nil
}

func (c *Client) newBinding(name, instance string) *v1beta1.ServiceBinding {
	return &v1beta1.ServiceBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: name},
		Spec:       v1beta1.ServiceBindingSpec{InstanceRef: v1beta1.LocalObjectReference{Name: instance}, SecretName: name},
	}
}

// placeBinding creates wanted, or returns the binding that has its name, if that
// is to the same instance and, where exact is set, the same in all else.
func (c *Client) placeBinding(ctx context.Context, wanted *v1beta1.ServiceBinding, exact bool) (binding *v1beta1.ServiceBinding, created bool, err error) {
	err = retryOnRace(func() error {
		binding, created, err = c.tryToPlaceBinding(ctx, wanted, exact)
		return err
	})
	if errors.Is(err, ErrExists) {
		err = failure.Hint(err, "give the new one a name of its own: tsbup bind %s NAME%s", wanted.Spec.InstanceRef.Name, namespaceFlag(c.Namespace))
	}
	return binding, created, err
}

func (c *Client) tryToPlaceBinding(ctx context.Context, wanted *v1beta1.ServiceBinding, exact bool) (_ *v1beta1.ServiceBinding, created bool, _ error) {
	binding := &v1beta1.ServiceBinding{}
	err := c.Kube.Get(ctx, client.ObjectKeyFromObject(wanted), binding)
	if apierrors.IsNotFound(err) {
		if err := c.checkSecretName(ctx, wanted); err != nil {
			return nil, false, err
		}
		return wanted, true, c.create(ctx, wanted)
	}
	if err != nil {
		return nil, false, fmt.Errorf("read binding %s: %w", wanted.Name, err)
	}

	have, want, state := &binding.Spec, &wanted.Spec, bindingView(binding).Status.State
	same := !exact || have.SecretName == want.SecretName && sameRequest(have.RequestSpec, want.RequestSpec) &&
		equality.Semantic.DeepEqual(have.SecretTransforms, want.SecretTransforms)
	switch {
	case have.InstanceRef != want.InstanceRef:
		err = &TakenError{"binding", wanted.Name, "to instance " + have.InstanceRef.Name}
	case state == Failed || state == Deleting:
		// A binding cannot be changed, so the only way to try again is a new one.
		waiting := *c
		waiting.NoWait = false
		if err := waiting.remove(ctx, false, binding); err != nil {
			return nil, false, err
		}
		return wanted, true, c.create(ctx, wanted)
	case !same:
		err = &TakenError{"binding", wanted.Name, "with other settings"}
	}
	return binding, false, err
}
