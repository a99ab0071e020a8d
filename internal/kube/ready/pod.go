package ready

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/failure"
)

// How long each kind of trouble may last before it is taken as final.
const (
	imagePatience = 3 * time.Second
	// The kubelet restarts a container at once and then after ten seconds, so this sees three attempts.
	crashPatience = 20 * time.Second
	// A claim may be waiting for its volume.
	schedulingPatience = 30 * time.Second
)

// podReason says why a pod is not ready on a node that started at booted.
func podReason(pod *corev1.Pod, booted time.Time) error {
	name := "pod " + pod.Namespace + "/" + pod.Name
	describe := fmt.Sprintf("see more with: kubectl describe pod -n %s %s", pod.Namespace, pod.Name)
	booted = booted.Truncate(time.Second) // As the API does with a container's times.

	if scheduled := condition(pod, corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		err := fmt.Errorf("%s is unschedulable: %s", name, scheduled.Message)
		if strings.Contains(scheduled.Message, "no nodes available") || strings.Contains(scheduled.Message, "taint") && pod.Namespace == "kube-system" {
			return err // The nodes are still coming up.
		}
		return Stuck(failure.Hint(err, "%s", describe), schedulingPatience)
	}

	fresh := true
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil {
			err := failure.Hint(fmt.Errorf("%s cannot start: %s: %s", name, waiting.Reason, waiting.Message), "%s", describe)
			switch waiting.Reason {
			case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
				return Stuck(err, imagePatience)
			case "CreateContainerError", "RunContainerError":
				return Stuck(err, crashPatience)
			case "CreateContainerConfigError": // Also seen while a restarted kubelet has yet to list the Services.
				return Stuck(err, schedulingPatience)
			}
		}
		if exit := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); !status.Ready && crashed(exit, booted) {
			err := fmt.Errorf("%s crashes: %s with status %d", name, cmp.Or(exit.Reason, "exited"), exit.ExitCode)
			if lines := strings.Split(strings.TrimSpace(exit.Message), "\n"); exit.Message != "" {
				err = fmt.Errorf("%w: %s", err, strings.Join(lines[max(0, len(lines)-3):], "\n  "))
			}
			if status.State.Running != nil && status.RestartCount < 2 {
				return err
			}
			return Stuck(failure.Hint(err, "see its log with: kubectl logs -n %s %s", pod.Namespace, pod.Name), crashPatience)
		}
		if running := status.State.Running; running != nil && running.StartedAt.Time.Before(booted) {
			fresh = false
		}
	}
	if !fresh || condition(pod, corev1.PodReady).Status != corev1.ConditionTrue {
		return fmt.Errorf("%s is not ready", name)
	}
	return nil
}

// crashed tells a container's own failure from its end in a restart of the node.
func crashed(exit *corev1.ContainerStateTerminated, booted time.Time) bool {
	return exit != nil && exit.ExitCode != 0 && exit.Reason != "Unknown" && exit.Reason != "ContainerStatusUnknown" && !exit.FinishedAt.Time.Before(booted)
}

func condition(pod *corev1.Pod, want corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == want {
			return c
		}
	}
	return corev1.PodCondition{}
}

// IsStuck reports whether a pod is in trouble that it will not soon leave by itself.
func (w Workloads) IsStuck(pod *corev1.Pod) bool {
	return IsStuck(podReason(pod, w.Booted[pod.Spec.NodeName]))
}
