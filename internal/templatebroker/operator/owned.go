package operator

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
)

const ownerKind = "TemplateBroker"

func selectorLabels() labels.Set {
	return labels.Set{"app.kubernetes.io/name": name, "app.kubernetes.io/component": "broker"}
}

func objectLabels() labels.Set {
	return labels.Merge(selectorLabels(), labels.Set{"app.kubernetes.io/part-of": "tsbup"})
}

func (r *reconciler) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.Namespace, Name: name}
}

// put creates or updates obj as owner's. It is an update and not an apply,
// because an apply would leave in place whatever an edit added.
func (r *reconciler) put(ctx context.Context, owner *v1alpha1.TemplateBroker, obj client.Object, mutate func()) error {
	_, err := controllerutil.CreateOrUpdate(ctx, r.live, obj, func() error {
		obj.SetLabels(labels.Merge(obj.GetLabels(), objectLabels()))
		obj.SetOwnerReferences([]metav1.OwnerReference{{
			APIVersion: v1alpha1.GroupVersion.String(),
			Kind:       ownerKind,
			Name:       owner.Name,
			UID:        owner.UID,
			Controller: new(true),
		}})
		mutate()
		return nil
	})
	return err
}

// drop deletes those of objects that the operator made. Users who turned a
// component off may have put their own in its place.
func (r *reconciler) drop(ctx context.Context, objects ...client.Object) error {
	for _, obj := range objects {
		err := r.live.Get(ctx, client.ObjectKeyFromObject(obj), obj)
		if owner := metav1.GetControllerOf(obj); err == nil && owner != nil && owner.Kind == ownerKind {
			err = r.deleteAsSeen(ctx, obj)
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("remove %s: %w", obj.GetName(), err)
		}
	}
	return nil
}

// deleteAsSeen deletes obj unless it has changed since it was read.
func (r *reconciler) deleteAsSeen(ctx context.Context, obj client.Object) error {
	if obj.GetDeletionTimestamp() != nil {
		return nil
	}
	return client.IgnoreNotFound(r.live.Delete(ctx, obj, client.Preconditions{ResourceVersion: new(obj.GetResourceVersion())}))
}
