package project

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/template/compose"
	"github.com/tsbup/tsbup/internal/template/library"
)

// An attachment is a claim, a Secret or a Service that a container needs and that the broker does not
// make. Each instance that has used it is among its owners, so it goes with the last of them.

// attachmentLabel marks one, with the service that it was made for. Nothing without it is ever taken over.
const attachmentLabel = "tsbup.dev/attachment"

const (
	kindClaim    = "PersistentVolumeClaim"
	kindInstance = "ServiceInstance"
	// ownTimeout lets a start that was interrupted still record who owns what it made.
	ownTimeout = 5 * time.Second
)

func attachmentRef(object client.Object) ref {
	return ref{Kind: object.GetObjectKind().GroupVersionKind().Kind, Name: object.GetName()}
}

// listAttachments reads no content, of which there may be much.
func listAttachments(ctx context.Context, c client.Client, namespace string) (map[ref]*metav1.PartialObjectMetadata, error) {
	found := map[ref]*metav1.PartialObjectMetadata{}
	for _, kind := range []string{kindClaim, "Secret", "Service"} {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind + "List"))
		if err := c.List(ctx, list, client.InNamespace(namespace), client.HasLabels{attachmentLabel}); err != nil {
			return nil, fmt.Errorf("list the services' %ss: %w", kind, err)
		}
		for i := range list.Items {
			list.Items[i].SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
			found[attachmentRef(&list.Items[i])] = &list.Items[i]
		}
	}
	return found, nil
}

// attach makes the attachments of all containers, before any is ordered or pruned.
func (a *applier) attach(ctx context.Context, r steps.Reporter) error {
	live, err := listAttachments(ctx, a.kube, a.Namespace)
	if err != nil {
		return err
	}
	var instances v1beta1.ServiceInstanceList
	if err := a.kube.List(ctx, &instances, client.InNamespace(a.Namespace)); err != nil {
		return err
	}
	exists := func(owner metav1.OwnerReference) bool {
		return slices.ContainsFunc(instances.Items, func(i v1beta1.ServiceInstance) bool { return i.UID == owner.UID })
	}

	done := map[ref]bool{}
	for _, name := range sortedKeys(a.translated) {
		c := a.translated[name]
		for _, object := range c.Attachments {
			key := attachmentRef(object)
			old := live[key]
			switch {
			case done[key]:
				continue
			case old == nil:
				err = a.createAttachment(ctx, c, object)
			case old.DeletionTimestamp != nil, len(old.OwnerReferences) > 0 && !slices.ContainsFunc(old.OwnerReferences, exists):
				// Its services were deprovisioned, and the garbage collector has yet to notice.
				err = a.replaceAttachment(ctx, c, old, object, r)
			default:
				err = a.updateAttachment(ctx, c, old, object, r)
			}
			if done[key] = true; err != nil {
				return fmt.Errorf("service %s: %s: %w", name, key, err)
			}
		}
	}
	return nil
}

func (a *applier) createAttachment(ctx context.Context, c *container, wanted client.Object) error {
	object := wanted.DeepCopyObject().(client.Object)
	object.SetNamespace(a.Namespace)
	object.SetLabels(map[string]string{attachmentLabel: c.Name})
	if claim, isClaim := object.(*corev1.PersistentVolumeClaim); isClaim && a.ReserveVolumes != nil {
		_ = a.ReserveVolumes(ctx, *claim)
	}
	err := a.kube.Create(ctx, object)
	if apierrors.IsAlreadyExists(err) {
		return failure.Hint(errors.New("something else has that name"), "rename the volume or the service; or, to have it used and later deleted with the service, label it %s=%s", attachmentLabel, c.Name)
	}
	return err
}

func (a *applier) replaceAttachment(ctx context.Context, c *container, old *metav1.PartialObjectMetadata, wanted client.Object, r steps.Reporter) error {
	if err := a.kube.Delete(ctx, old.DeepCopy(), client.Preconditions{UID: &old.UID}); client.IgnoreNotFound(err) != nil {
		return err
	}
	err := ready.Await(ctx, a.kube, r.Progress, ready.Check{Run: func(ctx context.Context) error {
		if err := a.kube.Get(ctx, client.ObjectKeyFromObject(old), old.DeepCopy()); err != nil {
			return client.IgnoreNotFound(err)
		}
		return ready.Stuck(failure.Hint(fmt.Errorf("%s is being deleted", attachmentRef(wanted)), "delete the pods that use it, and start again"), time.Minute)
	}})
	if err != nil {
		return err
	}
	return a.createAttachment(ctx, c, wanted)
}

func (a *applier) updateAttachment(ctx context.Context, c *container, old *metav1.PartialObjectMetadata, wanted client.Object, r steps.Reporter) error {
	switch wanted := wanted.(type) {
	case *corev1.Service:
		var live corev1.Service
		if err := a.kube.Get(ctx, client.ObjectKeyFromObject(old), &live); err != nil {
			return err
		}
		if !slices.EqualFunc(live.Spec.Ports, wanted.Spec.Ports, func(a, b corev1.ServicePort) bool { return a.Name == b.Name }) {
			live.Spec.Ports = wanted.Spec.Ports
			if err := a.kube.Update(ctx, &live); err != nil {
				return err
			}
			old.ResourceVersion = live.ResourceVersion
		}
	case *corev1.Secret:
		if wanted != c.parameters || a.plan.services[c.Name].settled {
			return nil
		}
		// The order vouches for what it holds.
		var live corev1.Secret
		if err := a.kube.Get(ctx, client.ObjectKeyFromObject(old), &live); err != nil || reflect.DeepEqual(live.Data, wanted.Data) {
			return err
		}
		return a.replaceAttachment(ctx, c, old, wanted, r)
	}
	return a.takeFromLeftovers(ctx, old)
}

// takeFromLeftovers keeps a volume from going with a service that has left the file, as when a service is renamed.
func (a *applier) takeFromLeftovers(ctx context.Context, old *metav1.PartialObjectMetadata) error {
	kept := slices.DeleteFunc(slices.Clone(old.OwnerReferences), func(owner metav1.OwnerReference) bool {
		return slices.ContainsFunc(a.plan.removals, func(r removal) bool { return r.Kind == kindService && r.Name == owner.Name })
	})
	for _, owner := range kept {
		if heir := a.newServerOn(old); heir != "" && a.translated[owner.Name] == nil && a.have.services[owner.Name].Name != "" {
			return failure.Hint(fmt.Errorf("service %s still has it, and two servers would ruin its data", owner.Name),
				"if %s takes the place of %s, remove that and keep the volume with: tsbup start --prune", heir, owner.Name)
		}
	}
	if len(kept) == len(old.OwnerReferences) {
		return nil
	}
	return a.setOwners(ctx, old, kept)
}

// newServerOn names a well-known server that does not exist yet and is going to mount the claim.
func (a *applier) newServerOn(claim client.Object) string {
	for name, c := range a.translated {
		if c.Server != "" && a.plan.services[name].anew && attachmentRef(claim).Kind == kindClaim && c.has(attachmentRef(claim)) {
			return name
		}
	}
	return ""
}

func (c *container) has(attachment ref) bool {
	return slices.ContainsFunc(c.Attachments, func(object client.Object) bool { return attachmentRef(object) == attachment })
}

func (a *applier) setOwners(ctx context.Context, object *metav1.PartialObjectMetadata, owners []metav1.OwnerReference) error {
	changed := object.DeepCopy()
	changed.OwnerReferences = owners
	return a.kube.Patch(ctx, changed, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{}))
}

// own makes a container's instance, if there is one, an owner of its attachments. Once the instance is as
// wanted, it lets go of the Secrets and Services that it had before. It keeps its claims until it is deprovisioned.
func (a *applier) own(ctx context.Context, c *container, upToDate bool) error {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), ownTimeout)
		defer cancel()
	}
	instance := &v1beta1.ServiceInstance{}
	if err := a.kube.Get(ctx, client.ObjectKey{Namespace: a.Namespace, Name: c.Name}, instance); err != nil || instance.Spec.ClusterServiceClassExternalName != c.Template.Name {
		return client.IgnoreNotFound(err)
	}
	owner := metav1.OwnerReference{APIVersion: v1beta1.GroupVersion.String(), Kind: kindInstance, Name: instance.Name, UID: instance.UID}

	// Services that share a volume do this side by side.
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		live, err := listAttachments(ctx, a.kube, a.Namespace)
		for key, object := range live {
			others := slices.DeleteFunc(slices.Clone(object.OwnerReferences), func(other metav1.OwnerReference) bool { return other.UID == owner.UID })
			// A start that failed before this service's turn has left those that it made with no owner.
			unused := len(object.OwnerReferences) == 0 && key.Kind == "Secret" && object.Labels[attachmentLabel] == c.Name
			switch owns := len(others) < len(object.OwnerReferences); {
			case c.has(key) && !owns:
				err = a.setOwners(ctx, object, append(others, owner))
			case c.has(key), !owns && !unused, !upToDate, key.Kind == kindClaim:
			case len(others) > 0:
				err = a.setOwners(ctx, object, others)
			default:
				err = a.kube.Delete(ctx, object)
			}
			if err = client.IgnoreNotFound(err); err != nil {
				return fmt.Errorf("service %s: record the owners of %s: %w", c.Name, key, err)
			}
		}
		return err
	})
}

// RemoveContainerClass removes the class that was made for an instance that has been deprovisioned, if its class is such a one.
func RemoveContainerClass(ctx context.Context, c client.Client, namespace, instance, class string) error {
	if class != compose.ClassName(namespace, instance) {
		return nil
	}
	return failure.IgnoreNotFound(library.Remove(ctx, c, "", class))
}
