package services

import (
	"cmp"
	"context"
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

func (c *Client) newBinding(name, instance string) *v1beta1.ServiceBinding {
	return &v1beta1.ServiceBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: name},
		Spec:       v1beta1.ServiceBindingSpec{InstanceRef: v1beta1.LocalObjectReference{Name: instance}, SecretName: name},
	}
}

// placeBinding creates wanted, or returns the binding that has its name, if that
// is to the same instance and, where exact is set, the same in all else.
func (c *Client) placeBinding(ctx context.Context, wanted *v1beta1.ServiceBinding, exact bool) (_ *v1beta1.ServiceBinding, created bool, _ error) {
	binding := &v1beta1.ServiceBinding{}
	err := c.Kube.Get(ctx, client.ObjectKeyFromObject(wanted), binding)
	if apierrors.IsNotFound(err) {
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
		err = fmt.Errorf("binding %s %w, to instance %s", wanted.Name, ErrExists, have.InstanceRef.Name)
	case state == Failed || state == Deleting:
		// A binding cannot be changed, so the only way to try again is a new one.
		waiting := *c
		waiting.NoWait = false
		if err := waiting.remove(ctx, false, binding); err != nil {
			return nil, false, err
		}
		return wanted, true, c.create(ctx, wanted)
	case !same:
		err = fmt.Errorf("binding %s %w, with other settings", wanted.Name, ErrExists)
	}
	return binding, false, failure.Hint(err, "give the new one a name of its own: tsbup bind %s NAME%s", want.InstanceRef.Name, namespaceFlag(c.Namespace))
}
