package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

const (
	// loopingCrashes is the count from which the kubelet's back-off is longer than a new pod takes.
	loopingCrashes = 3
	// longestLifespan is the most that a container may have lived for its crash to count as one at start-up.
	longestLifespan = 30 * time.Second
	// longestLoopLifespan is the same for one that keeps crashing, such as by its liveness probe and grace period.
	longestLoopLifespan = 2 * time.Minute
	logLines            = 20
	logTimeout          = 3 * time.Second
)

// crash is the last unwanted end of a container.
type crash struct {
	pod       *corev1.Pod
	container string
	ended     *corev1.ContainerStateTerminated
	// attempt counts from 0 in its pod. Count is how many crashes it makes, with those of a Job's earlier pods.
	attempt, count int32
	// superseded is true once the kubelet shows it as the previous state, and running is its successor, if any.
	superseded bool
	running    *corev1.ContainerStateRunning
}

// crashesOf leaves out the ends that a restart of the node caused.
func crashesOf(pods []corev1.Pod, booted map[string]time.Time) []crash {
	var crashes []crash
	var failedPods int32
	slices.SortStableFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for i := range pods {
		pod := &pods[i]
		for j, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			c := crash{pod: pod, container: status.Name, ended: status.State.Terminated, attempt: status.RestartCount, running: status.State.Running}
			if c.superseded = c.ended == nil; c.superseded {
				c.ended = status.LastTerminationState.Terminated
			}
			if c.running != nil {
				c.attempt--
			}
			c.count = failedPods + c.attempt + 1
			mayEnd := j < len(pod.Status.InitContainerStatuses) || pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
			switch {
			case c.ended == nil, c.ended.ExitCode == 0 && mayEnd:
			case c.ended.Reason == "Unknown", c.ended.Reason == "ContainerStatusUnknown":
			case pod.Status.Phase != corev1.PodFailed && c.ended.FinishedAt.Time.Before(booted[pod.Spec.NodeName].Truncate(time.Second)):
			default:
				crashes = append(crashes, c)
			}
		}
		if pod.Status.Phase == corev1.PodFailed {
			failedPods++
		}
	}
	return crashes
}

func attemptID(pod *corev1.Pod, container string, attempt int32) string {
	return fmt.Sprintf("%s/%s/%d", pod.UID, container, attempt)
}

func (c crash) id() string { return attemptID(c.pod, c.container, c.attempt) }

func (c crash) lifespan() time.Duration {
	if c.ended.StartedAt.Unix() <= 0 { // It never started.
		return 0
	}
	return c.ended.FinishedAt.Sub(c.ended.StartedAt.Time)
}

// mayRecur reports whether a successor is worth watching for the same crash.
func (c crash) mayRecur() bool {
	return c.lifespan() <= longestLifespan || c.count >= loopingCrashes && c.lifespan() <= longestLoopLifespan
}

// outlived reports whether a successor that has been up for so long has recovered.
func (c crash) outlived(uptime time.Duration) bool {
	return !c.mayRecur() || uptime >= probation(c.lifespan())
}

// probation is how long a container must run to show that it will not crash where another did.
func probation(lifespan time.Duration) time.Duration {
	return lifespan + max(4*time.Second, lifespan/4)
}

func (c crash) String() string {
	text := fmt.Sprintf("container %s of pod %s exited with status %d (%s)", c.container, c.pod.Name, c.ended.ExitCode, cmp.Or(c.ended.Reason, "Error"))
	if c.ended.Reason == "StartError" { // Then it has no log.
		text += ": " + c.ended.Message
	}
	return text
}

// log returns the last lines that the container wrote, and whether they could be read.
func (c crash) log(ctx context.Context, api corev1client.PodsGetter) (string, bool) {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	// The kubelet may have moved on since the status was read.
	found := false
	for _, previous := range []bool{c.superseded, !c.superseded} {
		options := &corev1.PodLogOptions{Container: c.container, Previous: previous, TailLines: new(int64(logLines)), LimitBytes: new(int64(16 << 10))}
		data, err := api.Pods(c.pod.Namespace).GetLogs(c.pod.Name, options).DoRaw(ctx)
		text := strings.TrimRight(string(data), "\n")
		if err == nil && !strings.HasPrefix(text, "unable to retrieve container logs") {
			if found = true; text != "" {
				return text, true
			}
		}
	}
	return "", found
}
