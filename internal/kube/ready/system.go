package ready

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
)

// Workloads makes checks of the Deployments and DaemonSets of Kubernetes and tsbup.
// Its reasons quote termination messages, so they are not for a broker to pass on.
type Workloads struct {
	Client client.Reader
	// Booted is when each node last started, where that is known. For a while
	// after a restart the API still shows the pods as they were before it.
	Booted map[string]time.Time
}

// Deployment checks that all of a Deployment's pods are ready, and are of its newest revision.
func (w Workloads) Deployment(namespace, name string) Check {
	return Check{Namespace: namespace, Watch: []client.ObjectList{&corev1.PodList{}, &appsv1.DeploymentList{}}, Run: func(ctx context.Context) error {
		var d appsv1.Deployment
		if err := w.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &d); err != nil {
			return err
		}
		return w.check(ctx, "deployment", &d, &d.Status.AvailableReplicas, appsv1.DefaultDeploymentUniqueLabelKey)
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
		return w.check(ctx, "daemonset", &d, &d.Status.NumberReady, appsv1.ControllerRevisionHashLabelKey)
	}}
}

// check judges obj after counting its ready pods anew: the count in its status lags, and may be from before a restart.
func (w Workloads) check(ctx context.Context, kind string, obj client.Object, readyPods *int32, revisionLabel string) error {
	_, selector := workload(obj)
	pods, err := selectPods(ctx, w.Client, obj.GetNamespace(), selector)
	if err != nil {
		return err
	}
	*readyPods = 0
	var reason error
	for _, pod := range newestRevision(pods, revisionLabel) {
		if err := podReason(pod, w.Booted[pod.Spec.NodeName]); err == nil {
			*readyPods++
		} else if reason == nil || IsStuck(err) {
			reason = err
		}
	}
	name := fmt.Sprintf("%s %s/%s", kind, obj.GetNamespace(), obj.GetName())
	switch v, _ := workload(obj); {
	case v.State == Ready && *readyPods > 0:
		return nil
	case reason != nil:
		return reason
	case v.State >= Blocked:
		return Stuck(fmt.Errorf("%s cannot make its pod: %s", name, v.Detail), settling)
	case *readyPods == 0:
		return fmt.Errorf("%s has no pod", name)
	}
	return fmt.Errorf("%s is rolling out", name)
}

// newestRevision leaves out the pods that have ended or are about to be replaced.
func newestRevision(pods []corev1.Pod, label string) []*corev1.Pod {
	byRevision := map[string][]*corev1.Pod{}
	newest := &corev1.Pod{}
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded {
			continue
		}
		byRevision[pod.Labels[label]] = append(byRevision[pod.Labels[label]], &pod)
		if !pod.CreationTimestamp.Before(&newest.CreationTimestamp) {
			newest = &pod
		}
	}
	return byRevision[newest.Labels[label]]
}

// IsFailing reports whether a pod is stuck, or has crashed and not yet recovered. Either way the kubelet would back off.
func (w Workloads) IsFailing(pod *corev1.Pod) bool {
	booted := w.Booted[pod.Spec.NodeName]
	return IsStuck(podReason(pod, booted)) || crashed(lastExit(diagnose(pod).container), booted)
}

func lastExit(status corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	return cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
}

// podReason words the diagnosis of a pod on a node that started at booted.
func podReason(pod *corev1.Pod, booted time.Time) error {
	name, d := "pod "+pod.Namespace+"/"+pod.Name, diagnose(pod)
	stuck := func(reason, command string, err error) error {
		for _, row := range stuckTimeouts {
			if row.reason == reason {
				return Stuck(failure.Hint(err, "see more with: kubectl %s -n %s %s", command, pod.Namespace, pod.Name), row.system)
			}
		}
		return err
	}
	state, exit := d.container.State, lastExit(d.container)
	switch {
	case d.scheduler != "":
		err := fmt.Errorf("%s is unschedulable: %s", name, d.scheduler)
		if awaitsNode(pod, d.scheduler) {
			return err
		}
		return stuck(corev1.PodReasonUnschedulable, "describe pod", err)
	case d.State >= Blocked && state.Waiting != nil && state.Waiting.Reason != "CrashLoopBackOff":
		return stuck(state.Waiting.Reason, "describe pod", fmt.Errorf("%s cannot start: %s: %s", name, state.Waiting.Reason, state.Waiting.Message))
	case crashed(exit, booted):
		err := fmt.Errorf("%s crashes: %s with status %d", name, cmp.Or(exit.Reason, "exited"), exit.ExitCode)
		if lines := strings.Split(strings.TrimSpace(exit.Message), "\n"); exit.Message != "" {
			err = fmt.Errorf("%w: %s", err, strings.Join(lines[max(0, len(lines)-3):], "\n  "))
		}
		// The count includes every restart of the node, so only a run that is still short suggests a loop.
		if state.Running != nil && (d.container.RestartCount < 2 || time.Since(state.Running.StartedAt.Time) > brief) {
			return err
		}
		return stuck("CrashLoopBackOff", "logs", err)
	case d.State != Ready, slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.State.Running != nil && beforeBoot(c.State.Running.StartedAt, booted)
	}):
		return fmt.Errorf("%s is not ready", name)
	}
	return nil
}

// awaitsNode reports whether the scheduler's message may only mean that the nodes are still
// coming up, which takes as long as it takes. Newer schedulers do not say which taint is in the way.
func awaitsNode(pod *corev1.Pod, message string) bool {
	return strings.Contains(message, "no nodes available") ||
		strings.Contains(message, corev1.TaintNodeNotReady) ||
		strings.Contains(message, "untolerated taint(s)") && !strings.Contains(message, "Insufficient") ||
		strings.Contains(message, "taint") && pod.Namespace == metav1.NamespaceSystem
}

// crashed tells a container's own failure from its end in a restart of the node.
func crashed(exit *corev1.ContainerStateTerminated, booted time.Time) bool {
	return exit != nil && exit.ExitCode != 0 && exit.Reason != "Unknown" && exit.Reason != "ContainerStatusUnknown" && !beforeBoot(exit.FinishedAt, booted)
}

// beforeBoot compares in whole seconds, as the API has a container's times.
func beforeBoot(at metav1.Time, booted time.Time) bool {
	return at.Time.Before(booted.Truncate(time.Second))
}
