package project

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/kube/ready"
)

const (
	// podTimeout covers the kubelet's first retries, by which a pod gets over a Secret or an image that was late.
	podTimeout = time.Minute
	// minUptime is for a container with no probe, which is ready from its first instant. The
	// kubelet takes a second to notice an exit, and gives the time of a start in whole seconds.
	minUptime = 2500 * time.Millisecond
	// fatalCrashes take the kubelet about half a minute. A workload that was crashing before gets one less.
	fatalCrashes = 4
)

// progress is how a workload's start is going.
type progress int

const (
	up progress = iota
	starting
	// troubled is for one that crashes or is blocked, and may yet recover.
	troubled
	failed
)

// sighting is one look at a workload.
type sighting struct {
	verdict ready.Verdict
	pods    []corev1.Pod
}

// finding is what a tracker makes of a sighting.
type finding struct {
	progress progress
	detail   string
	// crash is the latest that it has not recovered from, if any.
	crash *crash
}

// tracker follows one workload through a wait. It reads no clock and no cluster.
type tracker struct {
	ref    ref
	booted map[string]time.Time
	// crashedAfter is how long its containers lived before this start, if they were crashing.
	crashedAfter time.Duration
	wasCrashing  bool

	firstSeen    map[string]time.Time // By attempt.
	firstCrash   map[string]int32     // Its count, by container.
	blockedSince time.Time
}

// see judges a sighting. A crash is held against the workload only if its attempt
// began after calm, the last time that anything it may have waited for was starting.
func (t *tracker) see(s sighting, now, calm time.Time) finding {
	if t.firstSeen == nil {
		t.firstSeen, t.firstCrash = map[string]time.Time{}, map[string]int32{}
	}
	ends := t.ref.is(kindJob) || t.ref.is(kindPod) && len(s.pods) == 1 && s.pods[0].Status.Phase == corev1.PodSucceeded
	if ends && s.verdict.State == ready.Ready {
		return finding{}
	}
	young := t.youngContainer(s.pods, now)
	latest, fatal := t.latestCrash(s.pods, now, calm)

	state := s.verdict.State
	if state == ready.Failed && t.ref.is(kindDeployment) {
		state = ready.Blocked // Its deadline may have passed long ago, and a new pod may work.
	}
	if state != ready.Blocked || latest != nil || t.blockedSince.IsZero() {
		t.blockedSince = now
	}
	switch {
	case latest != nil && state == ready.Failed:
		return finding{failed, "it failed: " + latest.String(), latest}
	case fatal:
		return finding{failed, "it keeps crashing: " + latest.String(), latest}
	case state >= ready.Doomed, now.Sub(t.blockedSince) >= podTimeout:
		return finding{failed, s.verdict.Detail, latest}
	case latest != nil:
		return finding{troubled, latest.String(), latest}
	case state == ready.Blocked:
		return finding{progress: troubled, detail: s.verdict.Detail}
	case state != ready.Ready:
		return finding{progress: starting, detail: s.verdict.Detail}
	case young != "":
		return finding{progress: starting, detail: fmt.Sprintf("container %s has only just started", young)}
	}
	return finding{}
}

// youngContainer names one that has not run for long enough to be trusted.
func (t *tracker) youngContainer(pods []corev1.Pod, now time.Time) (name string) {
	for i := range pods {
		pod := &pods[i]
		for _, status := range pod.Status.ContainerStatuses {
			if status.State.Running == nil {
				continue
			}
			var needed time.Duration
			if t.wasCrashing {
				needed = probation(t.crashedAfter)
			} else if !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
				return c.Name == status.Name && (c.ReadinessProbe != nil || c.StartupProbe != nil)
			}) {
				needed = minUptime
			}
			if t.uptime(attemptID(pod, status.Name, status.RestartCount), status.State.Running, now) < needed {
				name = status.Name
			}
		}
	}
	return name
}

func (t *tracker) latestCrash(pods []corev1.Pod, now, calm time.Time) (latest *crash, fatal bool) {
	limit := int32(fatalCrashes)
	if t.wasCrashing {
		limit--
	}
	for _, c := range crashesOf(pods, t.booted) {
		if c.running != nil && c.outlived(t.uptime(attemptID(c.pod, c.container, c.attempt+1), c.running, now)) {
			continue
		}
		again := t.crashedBefore(c)
		// The count includes restarts of long ago, so the wait has to see it crash twice itself.
		fatal = fatal || c.count >= limit && again && !t.seen(c.id(), now).Before(calm)
		if latest == nil || !c.ended.FinishedAt.Before(&latest.ended.FinishedAt) {
			latest = &c
		}
	}
	return latest, fatal
}

// crashedBefore reports whether this wait has seen an earlier crash of the same container. A Job's pods count as one.
func (t *tracker) crashedBefore(c crash) bool {
	key := c.container
	if !t.ref.is(kindJob) {
		key += "/" + string(c.pod.UID)
	}
	if _, ok := t.firstCrash[key]; !ok {
		t.firstCrash[key] = c.count
	}
	return c.count > t.firstCrash[key]
}

// uptime does not rely on the node's clock alone, which may be ahead of this machine's.
func (t *tracker) uptime(attempt string, running *corev1.ContainerStateRunning, now time.Time) time.Duration {
	return max(now.Sub(running.StartedAt.Time), now.Sub(t.seen(attempt, now)))
}

func (t *tracker) seen(attempt string, now time.Time) time.Time {
	if _, ok := t.firstSeen[attempt]; !ok {
		t.firstSeen[attempt] = now
	}
	return t.firstSeen[attempt]
}
