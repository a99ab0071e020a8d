package services

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/failure"
)

// Removal says how far to go in deleting.
type Removal struct {
	// Unbind deletes an instance's bindings with it. Otherwise they hold it.
	Unbind bool
	// Abandon forgets an instance or binding without telling its broker. It implies Unbind.
	Abandon bool
}

// Deprovision deletes an instance and waits until it is gone.
func (c *Client) Deprovision(ctx context.Context, name string, how Removal) error {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return err
	}
	return c.deprovision(ctx, instance, how)
}

// FinishDeprovision is [Client.Deprovision] for an instance that is being deleted already. It leaves any other alone.
func (c *Client) FinishDeprovision(ctx context.Context, name string) error {
	instance, err := c.getInstance(ctx, name)
	if err != nil || instance.DeletionTimestamp == nil {
		return failure.IgnoreNotFound(err)
	}
	return c.deprovision(ctx, instance, Removal{})
}

func (c *Client) deprovision(ctx context.Context, instance *v1beta1.ServiceInstance, how Removal) error {
	name := instance.Name
	bindings, err := c.bindingsOf(ctx, name)
	if err != nil {
		return err
	}
	var objects []client.Object
	var inUse []string
	for _, binding := range bindings {
		objects = append(objects, binding)
		// A binding that never got credentials protects nobody.
		if binding.DeletionTimestamp == nil && binding.Status.ExternalProperties != nil {
			inUse = append(inUse, binding.Name)
		}
	}
	if len(inUse) > 0 && !how.Unbind && !how.Abandon {
		return failure.Hint(fmt.Errorf("instance %s still has bindings: %s", name, enumerate(inUse)),
			"delete them with it: tsbup deprovision %s --unbind%s", name, namespaceFlag(c.Namespace))
	}
	return c.remove(ctx, how.Abandon, append(objects, instance)...)
}

// Unbind deletes the named binding and its Secret, and waits until they are gone.
func (c *Client) Unbind(ctx context.Context, name string, how Removal) error {
	binding := &v1beta1.ServiceBinding{}
	if err := c.get(ctx, name, binding); err != nil {
		return err
	}
	return c.remove(ctx, how.Abandon, binding)
}

// remove deletes all the objects, and then waits for each in turn.
func (c *Client) remove(ctx context.Context, abandon bool, objects ...client.Object) error {
	for _, obj := range objects {
		kind, _, _ := inspect(obj)
		var err error
		if abandon {
			err = c.release(ctx, obj)
		}
		if err == nil {
			err = c.Kube.Delete(ctx, obj, client.Preconditions{UID: ptr.To(obj.GetUID())})
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete %s %s: %w", kind, obj.GetName(), err)
		}
	}
	for _, obj := range objects {
		_, err := await(ctx, c, obj, untilGone)
		if _, isBroker := obj.(v1beta1.Broker); err != nil && !isBroker && !errors.Is(err, context.Canceled) {
			err = failure.Hint(err, "if its broker is gone for good, let it go with --abandon")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// release takes the catalog's finalizer off obj, and leaves any other.
func (c *Client) release(ctx context.Context, obj client.Object) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Kube.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(obj.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
		controllerutil.RemoveFinalizer(obj, v1beta1.Finalizer)
		return c.Kube.Patch(ctx, obj, patch)
	})
}
