package services

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// unhealthyTimeout is how long an instance may stay unhealthy before a wait gives up.
// After a restart of the cluster, a pod may crash until its neighbour is up, and then sit out its back-off.
const unhealthyTimeout = 30 * time.Second

// Repair brings an instance back to what its template now says, and waits until it is
// healthy and its bindings' Secrets are current. It reports whether that took an update.
// [Client.Ensure] does the same for an instance that it finds.
func (c *Client) Repair(ctx context.Context, name string) (updated bool, err error) {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return false, err
	}
	o, err := c.offerAfter(ctx, instance, "")
	if err != nil {
		return false, err
	}
	if updated, err = c.converge(ctx, instance, instance.DeepCopy(), o, true, false); err != nil {
		return updated, err
	}
	return updated, c.awaitUsable(ctx, instance, o)
}

// whyUpdate returns why an instance has to go to its broker again although its spec is as wanted, or "".
func (c *Client) whyUpdate(ctx context.Context, instance *v1beta1.ServiceInstance, o offer) string {
	switch found := c.inspector().inspect(ctx, instance, o); {
	case found.health.Repairable:
		return "is unhealthy: " + found.health.Message
	case found.template != nil && found.template.Changed:
		return "is behind its template " + found.template.Name
	}
	return ""
}

// awaitUsable waits for an instance's operation, its pods and its bindings' Secrets.
func (c *Client) awaitUsable(ctx context.Context, instance *v1beta1.ServiceInstance, o offer) error {
	instance, err := c.awaitUpdate(ctx, instance, o)
	if err != nil || c.NoWait {
		return err
	}
	return c.awaitChecks(ctx, instance, c.healthy(instance, o), c.credentialsCurrent(instance, o))
}

func (c *Client) awaitChecks(ctx context.Context, instance *v1beta1.ServiceInstance, checks ...ready.Check) error {
	err := ready.Await(ctx, c.Kube, func(reason string) { c.report("instance", instance.Name, reason) }, checks...)
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return failure.Hint(fmt.Errorf("instance %s is not usable: %w", instance.Name, err),
		"see its state with: tsbup describe instance %s%s", instance.Name, namespaceFlag(c.Namespace))
}

func (c *Client) healthy(instance *v1beta1.ServiceInstance, o offer) ready.Check {
	return ready.Check{
		Namespace: instance.Namespace,
		Watch:     []client.ObjectList{&corev1.PodList{}, &appsv1.StatefulSetList{}, &appsv1.DeploymentList{}},
		Run: func(ctx context.Context) error {
			found := c.inspector().inspect(ctx, instance, o)
			reason := errors.New(found.health.Message)
			switch state := found.health.State; {
			case state == Starting:
				return reason
			case state != Unhealthy:
				return ctx.Err()
			case found.template == nil:
				return ready.Stuck(failure.Hint(reason, "its data is gone; remove it with: tsbup deprovision %s --unbind%s", instance.Name, namespaceFlag(c.Namespace)), 0)
			case found.health.Repairable:
				return ready.Stuck(failure.Hint(reason, "repair it with: tsbup update %s%s", instance.Name, namespaceFlag(c.Namespace)), 0)
			}
			return ready.Stuck(reason, unhealthyTimeout)
		},
	}
}

// credentialsCurrent checks that the catalog has fetched the credentials of each
// binding since the instance's last update. Until then, a binding is Ready with the old ones.
func (c *Client) credentialsCurrent(instance *v1beta1.ServiceInstance, o offer) ready.Check {
	return ready.Check{Run: func(ctx context.Context) error {
		if !o.class.ClassSpec().BindingRetrievable {
			return nil
		}
		bindings, err := c.bindingsOf(ctx, instance.Name)
		if apierrors.IsForbidden(err) {
			return nil
		}
		for _, binding := range bindings {
			view := bindingView(binding)
			if binding.Status.ExternalProperties == nil || view.Status.State == Failed || view.Status.State == Deleting {
				continue
			}
			secret := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
			err := c.Kube.Get(ctx, client.ObjectKey{Namespace: binding.Namespace, Name: view.Secret}, secret)
			if apierrors.IsForbidden(err) || secret.Annotations[lookup.AnnotationRevision] == lookup.Revision(instance) {
				continue
			}
			reason := fmt.Errorf("waiting for binding %s to renew Secret %s", binding.Name, view.Secret)
			if !view.Status.Ready && view.Status.Message != "" {
				reason = fmt.Errorf("%w: %s", reason, view.Status.Message)
			}
			return ready.Stuck(reason, unhealthyTimeout)
		}
		return err
	}}
}
