package readiness

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// barePod judges a pod that no workload will replace.
func barePod(p *corev1.Pod) Verdict {
	v := pod(p)
	if p.Status.Phase == corev1.PodFailed {
		v.State = Failed
	}
	return v
}

// pod gives the kubelet's or the scheduler's own reason, which clients look for.
func pod(p *corev1.Pod) Verdict {
	if p.Status.Phase == corev1.PodSucceeded {
		return Verdict{}
	}
	for _, c := range p.Status.Conditions {
		switch {
		case c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue:
			return Verdict{}
		case c.Type != corev1.PodScheduled || c.Reason != corev1.PodReasonUnschedulable:
		case strings.Contains(strings.ToLower(c.Message), "persistentvolumeclaim"):
			return verdict(Starting, "its claim has no volume yet")
		case strings.Contains(c.Message, "untolerated taint") && !strings.Contains(c.Message, "Insufficient"):
			// A node that is still starting has a taint, too.
			return verdict(Starting, "no node takes it yet: %s", c.Message)
		default:
			return verdict(Stuck, "%s: %s", c.Reason, c.Message)
		}
	}
	worst := verdict(Starting, "it is starting")
	// An init container holds up those after it, so of equals the first one counts.
	for _, status := range slices.Backward(slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)) {
		if v := container(status); v.State >= worst.State {
			worst = v
		}
	}
	return worst
}

// container never quotes a termination message, which can be the end of a log.
func container(status corev1.ContainerStatus) Verdict {
	waiting, ended := status.State.Waiting, status.State.Terminated
	switch {
	case status.Ready, ended != nil && ended.ExitCode == 0 && status.RestartCount == 0:
		return Verdict{}
	case ended != nil && status.RestartCount > 1:
		// A container in its back-off is shown as ended for much of the time.
		return crashing(status.Name, ended)
	case ended != nil:
		return verdict(Starting, "container %s exited with status %d (%s)", status.Name, ended.ExitCode, ended.Reason)
	case waiting == nil:
		return verdict(Starting, "container %s is running but not ready", status.Name)
	}
	switch waiting.Reason {
	case "", "ContainerCreating", "PodInitializing":
		return verdict(Starting, "container %s is being created", status.Name)
	case "CrashLoopBackOff":
		if last := status.LastTerminationState.Terminated; last != nil {
			return crashing(status.Name, last)
		}
	case "InvalidImageName":
		return verdict(Doomed, "container %s: %s: %s", status.Name, waiting.Reason, waiting.Message)
	}
	return verdict(Stuck, "container %s: %s: %s", status.Name, waiting.Reason, waiting.Message)
}

func crashing(name string, ended *corev1.ContainerStateTerminated) Verdict {
	return verdict(Stuck, "container %s: CrashLoopBackOff: it exited with status %d (%s)", name, ended.ExitCode, ended.Reason)
}
