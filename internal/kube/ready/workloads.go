package ready

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Workloads makes checks of Deployments and DaemonSets.
type Workloads struct {
	Client client.Reader
	// Booted is when each node last started, where that is known. For a while
	// after a restart the API still shows the pods as they were before it.
	Booted map[string]time.Time
}

// rollout is what the two kinds have in common.
type rollout struct {
	selector      *metav1.LabelSelector
	wanted        int32
	current       bool
	revisionLabel string
}

// Deployment checks that all of a Deployment's pods are ready, and are of its newest revision.
func (w Workloads) Deployment(namespace, name string) Check {
	return Check{Namespace: namespace, Watch: []client.ObjectList{&corev1.PodList{}, &appsv1.DeploymentList{}}, Run: func(ctx context.Context) error {
		var d appsv1.Deployment
		if err := w.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &d); err != nil {
			return err
		}
		for _, condition := range d.Status.Conditions {
			if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
				return Stuck(fmt.Errorf("deployment %s/%s cannot make its pod: %s", namespace, name, condition.Message), schedulingPatience)
			}
		}
		wanted := ptr.Deref(d.Spec.Replicas, 1)
		current := d.Status.ObservedGeneration >= d.Generation && d.Status.UpdatedReplicas == wanted && d.Status.Replicas == wanted
		return w.check(ctx, "deployment", &d, rollout{d.Spec.Selector, wanted, current, appsv1.DefaultDeploymentUniqueLabelKey})
	}}
}

// Scheduled is [Workloads.Deployment], except that it is content once any pod in the namespace has a node.
func (w Workloads) Scheduled(namespace, name string) Check {
	check := w.Deployment(namespace, name)
	whyNot := check.Run
	check.Run = func(ctx context.Context) error {
		var pods corev1.PodList
		err := w.Client.List(ctx, &pods, client.InNamespace(namespace))
		if err != nil || slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Spec.NodeName != "" }) {
			return err
		}
		return whyNot(ctx)
	}
	return check
}

// DaemonSet checks that a DaemonSet has a ready pod of its newest revision on each of its nodes.
func (w Workloads) DaemonSet(namespace, name string) Check {
	return Check{Namespace: namespace, Watch: []client.ObjectList{&corev1.PodList{}, &appsv1.DaemonSetList{}}, Run: func(ctx context.Context) error {
		var d appsv1.DaemonSet
		if err := w.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &d); err != nil {
			return err
		}
		wanted := d.Status.DesiredNumberScheduled
		current := d.Status.ObservedGeneration >= d.Generation && d.Status.UpdatedNumberScheduled == wanted
		return w.check(ctx, "daemonset", &d, rollout{d.Spec.Selector, wanted, current, appsv1.ControllerRevisionHashLabelKey})
	}}
}

func (w Workloads) check(ctx context.Context, kind string, workload client.Object, r rollout) error {
	selector, err := metav1.LabelSelectorAsSelector(r.selector)
	if err != nil {
		return err
	}
	var pods corev1.PodList
	if err := w.Client.List(ctx, &pods, client.InNamespace(workload.GetNamespace()), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return err
	}

	var ready int32
	var reason error
	for _, pod := range newestRevision(pods.Items, r.revisionLabel) {
		if err := podReason(pod, w.Booted[pod.Spec.NodeName]); err == nil {
			ready++
		} else if reason == nil || IsStuck(err) {
			reason = err
		}
	}
	name := fmt.Sprintf("%s %s/%s", kind, workload.GetNamespace(), workload.GetName())
	switch {
	case r.current && r.wanted > 0 && ready >= r.wanted:
		return nil
	case reason != nil:
		return reason
	case ready == 0:
		return fmt.Errorf("%s has no pod", name)
	}
	return fmt.Errorf("%s is rolling out", name)
}

// newestRevision leaves out the pods that are on their way out, whose troubles no longer matter.
func newestRevision(pods []corev1.Pod, label string) []*corev1.Pod {
	byRevision := map[string][]*corev1.Pod{}
	newest := &corev1.Pod{}
	for i := range pods {
		pod := &pods[i]
		if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded {
			continue
		}
		byRevision[pod.Labels[label]] = append(byRevision[pod.Labels[label]], pod)
		if !pod.CreationTimestamp.Before(&newest.CreationTimestamp) {
			newest = pod
		}
	}
	return byRevision[newest.Labels[label]]
}
