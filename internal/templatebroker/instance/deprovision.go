package instance

import (
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/internal/kube"
)

// Deprovision starts to remove an instance, whatever state it is in, and
// returns its namespace. With no user, it is the platform's own request, and is
// done as the last requester.
func (m *Manager) Deprovision(ctx context.Context, ref Ref, user *templatev1.Requester) (namespace string, err error) {
	err = m.change(ctx, ref, func(instance *templatev1.TemplateInstance) error {
		namespace = instance.Namespace
		if instance.Status.Operation.Type == templatev1.OperationDeprovision {
			return nil
		}
		requester := instance.Spec.Requester
		if user != nil {
			if err := m.mayDeprovision(ctx, instance, *user); err != nil {
				return err
			}
			requester = *user
		}
		begin(instance, templatev1.OperationDeprovision, templatev1.PhaseRemoving, requester)
		if err := m.own.Update(ctx, instance); err != nil {
			return err
		}
		m.startOperation(ctx, instance, nil)
		return nil
	})
	return namespace, err
}

// mayDeprovision keeps out a stranger who only knows the instance's ID. The
// objects' own RBAC would not, since the garbage collector steps in for a user
// who lacks rights.
func (m *Manager) mayDeprovision(ctx context.Context, instance *templatev1.TemplateInstance, user templatev1.Requester) error {
	if user.Username == instance.Spec.Requester.Username {
		return nil
	}
	allowed, err := kube.Allowed(ctx, m.own, kube.User(user), authorizationv1.ResourceAttributes{
		Namespace: instance.Namespace, Verb: "delete", Group: "servicecatalog.k8s.io", Resource: "serviceinstances", Name: instance.Spec.InstanceName,
	})
	if err != nil || allowed {
		return err
	}
	namespace := &corev1.Namespace{}
	if err := m.own.Get(ctx, client.ObjectKey{Name: instance.Namespace}, namespace); err != nil || namespace.DeletionTimestamp != nil {
		return err
	}
	return refuse(Denied, "user %s may not delete service instances in the instance's namespace", user.Username)
}

// remove deletes the instance's objects, last first, and ends the operation once they are gone.
func (r *run) remove(ctx context.Context) error {
	instance := r.instance
	if instance.DeletionTimestamp != nil {
		return r.leaveToCollector(ctx)
	}
	var remaining []templatev1.InstanceObject
	r.blocker = nil
	for _, e := range slices.Backward(instance.Status.Objects) {
		terminating, err := deleteOwned(ctx, r.user, instance, e.Ref, "")
		if err == nil && terminating == nil && idOfRef(e.Ref).is("StatefulSet") {
			terminating, err = r.deleteClaims(ctx)
		}
		if err != nil && !isRefusal(err) {
			return err
		}
		// What the user may not even read and is not known to have made is not waited
		// for. If it was made after all, it goes with its owner.
		if terminating != nil || err != nil && e.Ref.UID != "" {
			remaining = slices.Insert(remaining, 0, e)
		}
		if terminating != nil {
			r.blocker = terminating
		}
	}
	instance.Status.Objects = remaining

	deprovisioning := instance.Status.Operation.Type == templatev1.OperationDeprovision
	failure := message(instance, templatev1.ConditionInstantiateFailure)
	if r.blocker != nil {
		waiting := fmt.Sprintf("waiting for %s to be deleted", idOf(r.blocker))
		if !deprovisioning {
			waiting = failure + "; " + waiting
		}
		setWaiting(instance, waiting)
		return nil
	}
	if err := r.deleteRecord(ctx, instance.Namespace, instance.Spec.Secret); err != nil {
		return err
	}
	switch {
	case !deprovisioning:
		// What the user may not delete stays until the platform deprovisions the failed instance.
		instance.Spec.Secret = nil
		setFailed(instance, failure)
		return nil
	case len(remaining) > 0:
		return r.leaveToCollector(ctx)
	}
	if err := r.own.Delete(ctx, instance, client.Preconditions{UID: &instance.UID}); err != nil && !lostRace(err) {
		return err
	}
	return refuse(Absent, "the instance has been deprovisioned")
}

// leaveToCollector has the garbage collector delete what the user may not. The
// TemplateInstance stays until that is done.
func (r *run) leaveToCollector(ctx context.Context) error {
	if r.instance.DeletionTimestamp == nil {
		err := r.own.Delete(ctx, r.instance.DeepCopy(), client.Preconditions{UID: &r.instance.UID}, client.PropagationPolicy(metav1.DeletePropagationForeground))
		if err != nil && !lostRace(err) {
			return err
		}
	}
	setWaiting(r.instance, "waiting for the garbage collector to delete what "+r.instance.Spec.Requester.Username+" may not")
	return nil
}

// deleteOwned deletes an object if it is the instance's, and returns it if it is not gone yet.
// With a UID, it leaves alone any other object of that name.
func deleteOwned(ctx context.Context, user client.Client, instance *templatev1.TemplateInstance, ref templatev1.ObjectReference, uid types.UID) (*unstructured.Unstructured, error) {
	object := idOfRef(ref)
	look := func() (*unstructured.Unstructured, error) {
		live, err := fetch(ctx, user, ref)
		switch {
		case apierrors.IsNotFound(err), meta.IsNoMatchError(err), err == nil && (!owns(instance, live) || uid != "" && live.GetUID() != uid):
			return nil, nil
		case err != nil:
			return nil, userError(err, "delete", object)
		}
		return live, nil
	}
	live, err := look()
	if live == nil || live.GetDeletionTimestamp() != nil {
		return live, err
	}
	// A workload is gone when its pods are. Kinds that own nothing are spared the collector's round trip.
	policy := metav1.DeletePropagationForeground
	if object.is("ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim", "Role", "RoleBinding") || object.Group == "networking.k8s.io" {
		policy = metav1.DeletePropagationBackground
	}
	err = user.Delete(ctx, live, client.Preconditions{UID: new(live.GetUID())}, client.PropagationPolicy(policy))
	if err != nil && !lostRace(err) {
		return nil, userError(err, "delete", object)
	}
	return look()
}
