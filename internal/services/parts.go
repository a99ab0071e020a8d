package services

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// Part is an object that the template broker made for an instance.
type Part struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Status Status `json:"status"`
}

// Parts returns the objects of the named instance. Those of any broker but the
// template broker are out of sight, and then there are none.
func (c *Client) Parts(ctx context.Context, name string) ([]Part, error) {
	instance, err := c.getInstance(ctx, name)
	if err != nil {
		return nil, err
	}
	var records templatev1.TemplateInstanceList
	if err := c.Kube.List(ctx, &records, client.InNamespace(c.Namespace)); err != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list the objects of instance %s: %w", name, err)
	}
	i := slices.IndexFunc(records.Items, func(record templatev1.TemplateInstance) bool {
		return record.Spec.InstanceID == instance.Spec.ExternalID
	})
	if i < 0 {
		return nil, nil
	}
	var parts []Part
	for _, object := range records.Items[i].Status.Objects {
		parts = append(parts, Part{object.Ref.Kind, object.Ref.Name, c.partStatus(ctx, object.Ref, instance.DeletionTimestamp != nil)})
	}
	return parts, nil
}

func (c *Client) partStatus(ctx context.Context, ref templatev1.ObjectReference, deprovisioning bool) Status {
	// Of most kinds, Secrets among them, it is enough to know that the object is there.
	var obj client.Object = &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}}
	switch ref.APIVersion + "/" + ref.Kind {
	case "apps/v1/Deployment":
		obj = &appsv1.Deployment{}
	case "apps/v1/StatefulSet":
		obj = &appsv1.StatefulSet{}
	case "apps/v1/DaemonSet":
		obj = &appsv1.DaemonSet{}
	case "batch/v1/Job":
		obj = &batchv1.Job{}
	case "v1/PersistentVolumeClaim":
		obj = &corev1.PersistentVolumeClaim{}
	}
	err := c.Kube.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, obj)
	switch {
	case deprovisioning:
		return Status{State: Deleting}
	case apierrors.IsNotFound(err) && ref.UID == "":
		return Status{State: Pending, Message: "not made yet"}
	case apierrors.IsNotFound(err):
		return Status{State: Failed, Message: "missing"}
	case err != nil:
		return Status{State: Unknown, Message: "not readable"}
	}
	return objectStatus(obj)
}

func objectStatus(obj client.Object) Status {
	progress := func(done bool, message string) Status {
		if done {
			return Status{Ready: true, State: Ready, Message: message}
		}
		return Status{State: Pending, Message: message}
	}
	pods := func(ready, wanted int32) Status {
		return progress(ready >= wanted, fmt.Sprintf("%d/%d ready", ready, wanted))
	}
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		return pods(obj.Status.ReadyReplicas, ptr.Deref(obj.Spec.Replicas, 1))
	case *appsv1.StatefulSet:
		return pods(obj.Status.ReadyReplicas, ptr.Deref(obj.Spec.Replicas, 1))
	case *appsv1.DaemonSet:
		return pods(obj.Status.NumberReady, obj.Status.DesiredNumberScheduled)
	case *corev1.PersistentVolumeClaim:
		return progress(obj.Status.Phase == corev1.ClaimBound, "")
	case *batchv1.Job:
		for _, condition := range obj.Status.Conditions {
			if condition.Type == batchv1.JobFailed && condition.Status == corev1.ConditionTrue {
				return Status{State: Failed, Message: condition.Reason}
			}
		}
		return progress(obj.Status.CompletionTime != nil, "")
	}
	return progress(true, "")
}
