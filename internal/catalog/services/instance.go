package services

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
)

// Instance is a service that was ordered.
type Instance struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Class     string `json:"class"`
	Plan      string `json:"plan"`
	// Broker is empty until the class is known.
	Broker   string `json:"broker,omitempty"`
	Bindable bool   `json:"bindable"`
	Status   Status `json:"status"`
	Health   Health `json:"health"`
	// Template is nil if the instance is not the template broker's, or the user may not look.
	Template     *Template   `json:"template,omitempty"`
	DashboardURL string      `json:"dashboardURL,omitempty"`
	Created      metav1.Time `json:"created"`
}

// InstanceDetail is an [Instance] with its parameters and what belongs to it.
type InstanceDetail struct {
	Instance
	// Parameters include the operator's defaults that it was provisioned with.
	Parameters     map[string]any               `json:"parameters,omitempty"`
	ParametersFrom []v1beta1.SecretKeyReference `json:"parametersFrom,omitempty"`
	Bindings       []Binding                    `json:"bindings"`
	Events         []Event                      `json:"events,omitempty"`
}

const maxConcurrentInspections = 8

// Instances lists the instances, by namespace and name. Their health costs one request for each kind of object.
func (c *Client) Instances(ctx context.Context, opts ...client.ListOption) ([]Instance, error) {
	var list v1beta1.ServiceInstanceList
	if err := c.Kube.List(ctx, &list, append(slices.Clip(opts), client.InNamespace(c.Namespace))...); err != nil {
		return nil, fmt.Errorf("list instances: %w", err)
	}
	offers := map[[2]client.ObjectKey]offer{}
	views := make([]Instance, len(list.Items))
	in := c.bulkInspector()
	var group errgroup.Group
	group.SetLimit(maxConcurrentInspections)
	for i := range list.Items {
		instance := &list.Items[i]
		class, plan := lookup.Refs(instance)
		key := [2]client.ObjectKey{class, plan}
		if _, known := offers[key]; !known {
			offers[key] = c.recordedOffer(ctx, instance)
		}
		o := offers[key]
		group.Go(func() error {
			views[i] = instanceView(instance, o, in.inspect(ctx, instance, o))
			return ctx.Err()
		})
	}
	return views, group.Wait()
}

// Instance returns the named instance.
func (c *Client) Instance(ctx context.Context, name string) (InstanceDetail, error) {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return InstanceDetail{}, err
	}
	o := c.recordedOffer(ctx, instance)
	s := newSchema(nil, instance.Status.DefaultProvisionParameters, instance.Spec.Parameters)
	if o.plan != nil {
		s.Properties = o.updateSchema().Properties
	}
	detail := InstanceDetail{
		Instance:       instanceView(instance, o, c.inspector().inspect(ctx, instance, o)),
		Parameters:     s.redactAll(s.defaults, c.ShowSecrets),
		ParametersFrom: secretKeys(instance.Spec.ParametersFrom),
		Bindings:       []Binding{},
		Events:         c.events(ctx, instance),
	}
	bindings, err := c.bindingsOf(ctx, name)
	for _, binding := range bindings {
		detail.Bindings = append(detail.Bindings, bindingView(binding))
	}
	return detail, err
}

// recordedOffer returns the class and plan that the controller found for
// instance, or nothing: an instance is worth showing without them.
func (c *Client) recordedOffer(ctx context.Context, instance *v1beta1.ServiceInstance) offer {
	if _, plan := lookup.Refs(instance); plan.Name == "" {
		return offer{}
	}
	class, plan, _ := lookup.Resolve(ctx, c.Kube, instance)
	return offer{class, plan}
}

func instanceView(instance *v1beta1.ServiceInstance, o offer, found inspection) Instance {
	view := Instance{
		Name:         instance.Name,
		Namespace:    instance.Namespace,
		Status:       operationStatus(instance, &instance.Status.OperationStatus),
		Health:       found.health,
		Template:     found.template,
		DashboardURL: instance.Status.DashboardURL,
		Created:      instance.CreationTimestamp,
	}
	if view.Status.State == Failed && view.Health.State == Healthy {
		view.Status.State = NotUpdated
	}
	view.Class, view.Plan = lookup.Specified(&instance.Spec.PlanReference)
	if o.plan != nil {
		// The user's names are the ones that they know; IDs and selectors give way to the broker's.
		view.Class = cmp.Or(instance.Spec.ClusterServiceClassExternalName, o.class.EntrySpec().ExternalName)
		view.Plan = cmp.Or(instance.Spec.ClusterServicePlanExternalName, o.plan.EntrySpec().ExternalName)
		view.Broker, view.Bindable = o.class.BrokerName(), o.bindable()
	}
	return view
}

func secretKeys(sources []v1beta1.ParametersFromSource) []v1beta1.SecretKeyReference {
	var keys []v1beta1.SecretKeyReference
	for _, source := range sources {
		if source.SecretKeyRef != nil {
			keys = append(keys, *source.SecretKeyRef)
		}
	}
	return keys
}

func (c *Client) getInstance(ctx context.Context, name string) (*v1beta1.ServiceInstance, error) {
	instance := &v1beta1.ServiceInstance{}
	return instance, c.get(ctx, name, instance)
}

// get reads an instance or a binding. If there is none, it suggests one that there is.
func (c *Client) get(ctx context.Context, name string, obj client.Object) error {
	kind, list, _ := inspect(obj)
	if checkName(kind, name) == nil {
		err := c.Kube.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name}, obj)
		if err == nil {
			return nil
		}
		if !apierrors.IsNotFound(err) {
			return fmt.Errorf("read %s %s: %w", kind, name, err)
		}
	}
	var known []string
	if c.Kube.List(ctx, list, client.InNamespace(c.Namespace)) == nil {
		_ = meta.EachListItem(list, func(item runtime.Object) error {
			known = append(known, item.(client.Object).GetName())
			return nil
		})
	}
	err := failure.Suggest(failure.NotFoundf("there is no %s %q in namespace %s", kind, name, c.Namespace), name, known)
	return failure.Hint(err, "list those of all namespaces with: tsbup get %ss -A", kind)
}
