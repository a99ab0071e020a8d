package ready

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// State is how an object is doing. A greater one is worse.
type State int

const (
	// Ready needs no more waiting.
	Ready State = iota
	// Binding is a claim that has no volume yet.
	Binding
	// Starting is a workload that is on its way.
	Starting
	// Blocked is a workload with a pod that cannot start as things are.
	Blocked
	// Doomed is a workload with a pod that can never start.
	Doomed
	// Failed will not become ready.
	Failed
)

// Verdict is an object's state and, unless it is ready, the reason.
type Verdict struct {
	State  State
	Detail string
}

func verdict(state State, format string, args ...any) Verdict {
	return Verdict{state, fmt.Sprintf(format, args...)}
}

// Applies reports whether obj is of a kind that has to be waited for.
func Applies(obj *unstructured.Unstructured) bool { return typed(obj) != nil }

func typed(obj *unstructured.Unstructured) runtime.Object {
	switch obj.GroupVersionKind().GroupKind().String() {
	case "Deployment.apps":
		return &appsv1.Deployment{}
	case "StatefulSet.apps":
		return &appsv1.StatefulSet{}
	case "DaemonSet.apps":
		return &appsv1.DaemonSet{}
	case "ReplicaSet.apps":
		return &appsv1.ReplicaSet{}
	case "Job.batch":
		return &batchv1.Job{}
	case "ReplicationController":
		return &corev1.ReplicationController{}
	case "Pod":
		return &corev1.Pod{}
	case "PersistentVolumeClaim":
		return &corev1.PersistentVolumeClaim{}
	}
	return nil
}

// Checker judges live objects.
type Checker struct {
	// User reads pods, so that nobody is told of one that they may not see.
	User client.Reader
	// Cluster reads storage classes.
	Cluster client.Reader
	// Since is the start of the wait. An older pod's trouble is an earlier rollout's.
	Since time.Time
}

// Check judges an object for which [Applies] holds.
func (c Checker) Check(ctx context.Context, live *unstructured.Unstructured) (Verdict, error) {
	obj := typed(live)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, obj); err != nil {
		return Verdict{}, fmt.Errorf("read %s %s: %w", live.GetKind(), live.GetName(), err)
	}
	switch obj := obj.(type) {
	case *corev1.PersistentVolumeClaim:
		return c.claim(ctx, obj)
	case *corev1.Pod:
		v := diagnose(obj).Verdict
		if obj.Status.Phase == corev1.PodFailed { // No workload will replace it.
			v.State = Failed
		}
		return v, nil
	}
	v, selector := workload(obj)
	if v.State == Ready || v.State == Starting && c.keepsRunning(ctx, live, selector) {
		return Verdict{}, nil
	}
	if p := c.worstPod(ctx, live.GetNamespace(), selector); p.State != Ready {
		v = Verdict{max(v.State, p.State), v.Detail + "; " + p.Detail}
	}
	return v, nil
}

// worstPod only adds detail, so it says nothing if the pods cannot be read.
func (c Checker) worstPod(ctx context.Context, namespace string, selector *metav1.LabelSelector) Verdict {
	pods, _ := selectPods(ctx, c.User, namespace, selector)
	// The clocks of the broker's node and of the API server may differ.
	const skew = 2 * time.Second
	var worst Verdict
	for _, p := range pods {
		if p.CreationTimestamp.Add(skew).Before(c.Since) {
			continue
		}
		if v := diagnose(&p); v.State > worst.State {
			worst = verdict(v.State, "pod %s: %s", p.Name, v.Detail)
		}
	}
	return worst
}

// selectPods leaves out the pods that are being deleted, whose troubles no longer matter.
func selectPods(ctx context.Context, c client.Reader, namespace string, labelSelector *metav1.LabelSelector) ([]corev1.Pod, error) {
	selector, err := metav1.LabelSelectorAsSelector(labelSelector)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	err = c.List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector})
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }), err
}

func (c Checker) claim(ctx context.Context, claim *corev1.PersistentVolumeClaim) (Verdict, error) {
	switch claim.Status.Phase {
	case corev1.ClaimBound:
		return Verdict{}, nil
	case corev1.ClaimLost:
		return verdict(Failed, "its volume is lost"), nil
	}
	className := cmp.Or(claim.Annotations[corev1.BetaStorageClassAnnotation], *cmp.Or(claim.Spec.StorageClassName, new("")))
	if className == "" {
		return verdict(Binding, "it has no storage class, and no volume fits it"), nil
	}
	class := &storagev1.StorageClass{}
	err := c.Cluster.Get(ctx, client.ObjectKey{Name: className}, class)
	switch {
	case apierrors.IsNotFound(err):
		// This outranks the workload, whose pod only knows that its claim is not bound.
		return verdict(Blocked, "there is no storage class %s", className), nil
	case err != nil:
		return Verdict{}, fmt.Errorf("read storage class %s: %w", className, err)
	case class.VolumeBindingMode != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer:
		// It binds when a pod uses it. If that pod is the instance's, it is waited for.
		return Verdict{}, nil
	}
	return verdict(Binding, "storage class %s has not given it a volume yet", className), nil
}
