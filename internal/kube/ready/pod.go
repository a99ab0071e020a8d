package ready

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// stuckTimeouts is how long a pod may show each of the kubelet's and the scheduler's
// reasons before a wait gives up: as a service, and as a part of a cluster that is starting.
var stuckTimeouts = []struct {
	reason          string
	service, system time.Duration
}{
	{"ImagePullBackOff", 0, brief},
	{"ErrImageNeverPull", 0, brief},
	{"InvalidImageName", 0, brief},
	{"ErrImagePull", brief, brief},
	{"CreateContainerConfigError", brief, settling},
	{corev1.PodReasonUnschedulable, brief, settling},
	{"CrashLoopBackOff", restarts, restarts},
	{"CreateContainerError", restarts, restarts},
	{"RunContainerError", restarts, restarts},
}

const (
	brief = 3 * time.Second
	// The kubelet restarts a container at once and then after ten seconds, so this sees three attempts.
	restarts = 20 * time.Second
	// A claim may be waiting for its volume, or a Secret for the component that writes it.
	settling = 30 * time.Second
)

// StuckTimeout reports whether a broker's message quotes the reason of a pod
// that cannot start, and how long to wait for that to pass.
func StuckTimeout(message string) (time.Duration, bool) {
	for _, row := range stuckTimeouts {
		if strings.Contains(message, row.reason) {
			return row.service, true
		}
	}
	return 0, false
}

// diagnosis is the verdict on a pod, with the part of its status that decided it.
type diagnosis struct {
	Verdict
	scheduler string // Why the pod has no node.
	container corev1.ContainerStatus
}

// diagnose gives the kubelet's or the scheduler's own reason, which clients look for.
func diagnose(pod *corev1.Pod) diagnosis {
	if pod.Status.Phase == corev1.PodSucceeded {
		return diagnosis{}
	}
	for _, c := range pod.Status.Conditions {
		switch {
		case c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue:
			return diagnosis{}
		case c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable:
			return diagnosis{Verdict: unschedulable(c.Message), scheduler: c.Message}
		}
	}
	worst := diagnosis{Verdict: verdict(Starting, "it is starting")}
	// An init container holds up those after it, so of equals the first one counts.
	for _, status := range slices.Backward(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)) {
		if v := container(status); v.State >= worst.State {
			worst = diagnosis{Verdict: v, container: status}
		}
	}
	return worst
}

func unschedulable(message string) Verdict {
	switch {
	case strings.Contains(strings.ToLower(message), "persistentvolumeclaim"):
		return verdict(Starting, "its claim has no volume yet")
	case strings.Contains(message, "untolerated taint") && !strings.Contains(message, "Insufficient"):
		// A node that is still starting has a taint, too.
		return verdict(Starting, "no node takes it yet: %s", message)
	}
	return verdict(Blocked, "%s: %s", corev1.PodReasonUnschedulable, message)
}

// kubeletIsBehind matches what the kubelet reports as a fault of a container's configuration, and gets over by
// itself. It gives a Secret's watch only a second to start, and on a busy machine tries again ten seconds later.
var kubeletIsBehind = regexp.MustCompile(`failed to sync \w+ cache|services have not yet been read`)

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
	case "CreateContainerConfigError":
		if kubeletIsBehind.MatchString(waiting.Message) {
			return verdict(Starting, "container %s waits for the kubelet: %s", status.Name, waiting.Message)
		}
	case "CrashLoopBackOff":
		if last := status.LastTerminationState.Terminated; last != nil {
			return crashing(status.Name, last)
		}
	case "InvalidImageName":
		return verdict(Doomed, "container %s: %s: %s", status.Name, waiting.Reason, waiting.Message)
	}
	return verdict(Blocked, "container %s: %s: %s", status.Name, waiting.Reason, waiting.Message)
}

func crashing(name string, ended *corev1.ContainerStateTerminated) Verdict {
	return verdict(Blocked, "container %s: CrashLoopBackOff: it exited with status %d (%s)", name, ended.ExitCode, ended.Reason)
}
