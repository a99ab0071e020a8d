package services

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/failure"
)

// Binding is a set of credentials to an instance, kept in a Secret.
type Binding struct {
	Name      string      `json:"name"`
	Namespace string      `json:"namespace"`
	Instance  string      `json:"instance"`
	Secret    string      `json:"secret"`
	Status    Status      `json:"status"`
	Created   metav1.Time `json:"created"`
}

// BindingDetail is a [Binding] with its parameters and the keys of its Secret.
type BindingDetail struct {
	Binding
	Parameters     map[string]any               `json:"parameters,omitempty"`
	ParametersFrom []v1beta1.SecretKeyReference `json:"parametersFrom,omitempty"`
	// Credentials are all [Hidden], unless the client shows secrets.
	Credentials map[string]string `json:"credentials,omitempty"`
	Events      []Event           `json:"events,omitempty"`
}

// Bindings lists the bindings, by namespace and name.
func (c *Client) Bindings(ctx context.Context, opts ...client.ListOption) ([]Binding, error) {
	var list v1beta1.ServiceBindingList
	if err := c.Kube.List(ctx, &list, append(slices.Clip(opts), client.InNamespace(c.Namespace))...); err != nil {
		return nil, fmt.Errorf("list bindings: %w", err)
	}
	views := make([]Binding, len(list.Items))
	for i := range list.Items {
		views[i] = bindingView(&list.Items[i])
	}
	return views, nil
}

// Binding returns the named binding.
func (c *Client) Binding(ctx context.Context, name string) (BindingDetail, error) {
	binding := &v1beta1.ServiceBinding{}
	if err := c.get(ctx, name, binding); err != nil {
		return BindingDetail{}, err
	}
	s := newSchema(nil, binding.Status.DefaultBindParameters, binding.Spec.Parameters)
	detail := BindingDetail{
		Binding:        bindingView(binding),
		Parameters:     s.redactAll(s.defaults, c.ShowSecrets),
		ParametersFrom: secretKeys(binding.Spec.ParametersFrom),
		Events:         c.events(ctx, binding),
	}
	if !detail.Status.Ready {
		return detail, nil
	}
	var err error
	if detail.Credentials, err = c.credentials(ctx, binding); c.ShowSecrets {
		return detail, err
	}
	// A user who may not read the Secret still sees the binding.
	for key := range detail.Credentials {
		detail.Credentials[key] = Hidden
	}
	return detail, nil
}

// Credentials returns what is in the named binding's Secret.
func (c *Client) Credentials(ctx context.Context, name string) (map[string]string, error) {
	binding := &v1beta1.ServiceBinding{}
	if err := c.get(ctx, name, binding); err != nil {
		return nil, err
	}
	return c.credentials(ctx, binding)
}

func (c *Client) credentials(ctx context.Context, binding *v1beta1.ServiceBinding) (map[string]string, error) {
	view := bindingView(binding)
	var secret corev1.Secret
	err := c.Kube.Get(ctx, client.ObjectKey{Namespace: view.Namespace, Name: view.Secret}, &secret)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("read the credentials of binding %s: %w", view.Name, err)
	}
	if !metav1.IsControlledBy(&secret, binding) {
		return nil, failure.Hint(fmt.Errorf("binding %s has no credentials yet", view.Name),
			"see why with: tsbup describe binding %s%s", view.Name, namespaceFlag(view.Namespace))
	}
	credentials := make(map[string]string, len(secret.Data))
	for key, value := range secret.Data {
		credentials[key] = string(value)
	}
	return credentials, nil
}

// SecretVersion returns a text that changes whenever binding's Secret does.
// It is empty if the binding has made none, or the user may not read it.
func (c *Client) SecretVersion(ctx context.Context, binding Binding) string {
	if secret := c.secretMetadata(ctx, binding.Secret); secret != nil && bindingOf(secret) == binding.Name {
		return secret.ResourceVersion
	}
	return ""
}

// secretMetadata returns nil if there is no such Secret that the user may read.
func (c *Client) secretMetadata(ctx context.Context, name string) *metav1.PartialObjectMetadata {
	secret := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
	if c.Kube.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name}, secret) != nil {
		return nil
	}
	return secret
}

// bindingOf returns the name of the binding that made secret, if one did.
func bindingOf(secret metav1.Object) string {
	if owner := metav1.GetControllerOf(secret); owner != nil && owner.Kind == "ServiceBinding" {
		return owner.Name
	}
	return ""
}

func (c *Client) bindingsOf(ctx context.Context, instance string) ([]*v1beta1.ServiceBinding, error) {
	var list v1beta1.ServiceBindingList
	if err := c.Kube.List(ctx, &list, client.InNamespace(c.Namespace)); err != nil {
		return nil, fmt.Errorf("list bindings: %w", err)
	}
	var bindings []*v1beta1.ServiceBinding
	for i, binding := range list.Items {
		if binding.Spec.InstanceRef.Name == instance {
			bindings = append(bindings, &list.Items[i])
		}
	}
	return bindings, nil
}

func bindingView(binding *v1beta1.ServiceBinding) Binding {
	return Binding{
		Name:      binding.Name,
		Namespace: binding.Namespace,
		Instance:  binding.Spec.InstanceRef.Name,
		Secret:    cmp.Or(binding.Spec.SecretName, binding.Name),
		Status:    operationStatus(binding, &binding.Status.OperationStatus),
		Created:   binding.CreationTimestamp,
	}
}
