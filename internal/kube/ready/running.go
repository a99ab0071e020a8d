package ready

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// AnnotationMayKeepRunning is "true" on a Job that may be a worker that never completes.
const AnnotationMayKeepRunning = "tsbup.dev/may-keep-running"

// scriptTime is how long such a Job is given to complete or fail, before it is taken for a worker.
const scriptTime = 5 * time.Second

func (c Checker) keepsRunning(ctx context.Context, live *unstructured.Unstructured, selector *metav1.LabelSelector) bool {
	if live.GetAnnotations()[AnnotationMayKeepRunning] != "true" {
		return false
	}
	pods, _ := selectPods(ctx, c.User, live.GetNamespace(), selector) // Pods that cannot be read do not count.
	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
			return status.State.Running != nil && time.Since(status.State.Running.StartedAt.Time) > scriptTime
		})
	})
}
