package project

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube/ready"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// podIndex has, by namespace, what it takes to find the pods of workloads.
type podIndex map[string]*namespacePods

type namespacePods struct {
	pods corev1.PodList
	sets appsv1.ReplicaSetList
}

func listPods(ctx context.Context, c client.Reader, workloads []*unstructured.Unstructured) (podIndex, error) {
	index := podIndex{}
	var group errgroup.Group
	for _, workload := range workloads {
		namespace := workload.GetNamespace()
		if index[namespace] == nil {
			found := &namespacePods{}
			index[namespace] = found
			group.Go(func() error { return c.List(ctx, &found.pods, client.InNamespace(namespace)) })
			group.Go(func() error { return c.List(ctx, &found.sets, client.InNamespace(namespace)) })
		}
	}
	if err := group.Wait(); err != nil {
		return index, fmt.Errorf("list pods: %w", err)
	}
	return index, nil
}

// current returns the pods of a workload's latest revision. The troubles of older ones no longer matter.
func (index podIndex) current(workload *unstructured.Unstructured) []corev1.Pod {
	r, found := refOf(workload), index[workload.GetNamespace()]
	observed, _, _ := unstructured.NestedInt64(workload.Object, "status", "observedGeneration")
	if r.is(kindDeployment, kindStatefulSet, kindDaemonSet) && observed < workload.GetGeneration() {
		return nil
	}
	var controller metav1.Object = workload
	for i, set := range found.sets.Items {
		if metav1.IsControlledBy(&set, workload) && set.Annotations[revisionAnnotation] == workload.GetAnnotations()[revisionAnnotation] {
			controller = &found.sets.Items[i]
		}
	}
	revision, _, _ := unstructured.NestedString(workload.Object, "status", "updateRevision")
	return slices.DeleteFunc(slices.Clone(found.pods.Items), func(pod corev1.Pod) bool {
		switch {
		case pod.UID == workload.GetUID():
			return false
		case !metav1.IsControlledBy(&pod, controller) || pod.DeletionTimestamp != nil:
			return true
		case r.is(kindStatefulSet):
			return pod.Labels[appsv1.ControllerRevisionHashLabelKey] != revision
		case r.is(kindDaemonSet):
			return pod.Labels["pod-template-generation"] != workload.GetAnnotations()[appsv1.DeprecatedTemplateGeneration]
		}
		return pod.Status.Phase == corev1.PodFailed && !r.is(kindJob) // It was evicted, and has a successor.
	})
}

// podSummary is what a plan needs to know of a workload's pods.
type podSummary struct {
	// failed is for a Job or a Pod that has ended in failure.
	failed bool
	// crashLoop is for one that has crashed again and again, and now waits for its next attempt.
	crashLoop bool
	// crashing is for any crash that it has not recovered from, and crashedAfter is how long that container lived.
	crashing     bool
	crashedAfter time.Duration
	unready      []string
}

func (index podIndex) summarize(workload *unstructured.Unstructured, booted map[string]time.Time) podSummary {
	pods := index.current(workload)
	verdict := judge(workload, pods)
	runsOnce := refOf(workload).is(kindJob) || len(pods) == 1 && pods[0].Status.Phase == corev1.PodFailed
	summary := podSummary{failed: runsOnce && verdict.State == ready.Failed}
	if refOf(workload).is(kindJob) && verdict.State == ready.Ready {
		return summary
	}
	for _, c := range crashesOf(pods, booted) {
		if c.running == nil || !c.outlived(time.Since(c.running.StartedAt.Time)) {
			summary.crashing = true
			if c.mayRecur() {
				summary.crashedAfter = max(summary.crashedAfter, c.lifespan())
			}
		}
		summary.crashLoop = summary.crashLoop || c.running == nil && c.count >= loopingCrashes
	}
	for _, pod := range pods {
		switch {
		case refOf(workload).is(kindJob) && pod.Spec.RestartPolicy == corev1.RestartPolicyNever && pod.Status.Phase != corev1.PodFailed:
			summary.crashLoop = false // Its next attempt is under way.
		case !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }):
			summary.unready = append(summary.unready, pod.Name)
		}
	}
	return summary
}

// judge is [ready.Checker] for a workload whose pods are known.
func judge(workload *unstructured.Unstructured, pods []corev1.Pod) ready.Verdict {
	verdict, err := ready.Checker{User: knownPods{pods: pods}}.Check(context.Background(), workload)
	if err != nil {
		return ready.Verdict{State: ready.Blocked, Detail: err.Error()}
	}
	return verdict
}

type knownPods struct {
	client.Reader
	pods []corev1.Pod
}

func (k knownPods) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	list.(*corev1.PodList).Items = slices.Clone(k.pods)
	return nil
}
