package project

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/kube/ready"
)

func TestTracker(t *testing.T) {
	at := func(seconds int) time.Time { return time.Unix(int64(1e9+seconds), 0) }
	exited := func(from, to int, reason string) corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: reason, StartedAt: metav1.NewTime(at(from)), FinishedAt: metav1.NewTime(at(to))}}
	}
	crashed := func(restarts int32, from, to int) corev1.ContainerStatus {
		return corev1.ContainerStatus{RestartCount: restarts, State: exited(from, to, "Error")}
	}
	running := func(restarts int32, since int, last corev1.ContainerState) corev1.ContainerStatus {
		state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(at(since))}}
		return corev1.ContainerStatus{RestartCount: restarts, Ready: true, State: state, LastTerminationState: last}
	}
	var none corev1.ContainerState
	type look struct {
		at     int
		status corev1.ContainerStatus
		want   progress
	}
	for name, test := range map[string]struct {
		tracker tracker
		probe   bool
		twin    bool // It has a second pod that does the same.
		calm    int
		looks   []look
	}{
		"a probe is believed at once":                      {probe: true, looks: []look{{0, running(0, 0, none), up}}},
		"with no probe, it has to stay up for a moment":    {looks: []look{{0, running(0, 0, none), starting}, {3, running(0, 0, none), up}}},
		"a node's clock that is ahead does not hold it up": {looks: []look{{0, running(0, 900, none), starting}, {3, running(0, 900, none), up}}},
		"one that crashes every four seconds is not up while it runs": {looks: []look{
			{27, running(2, 25, exited(5, 9, "Error")), troubled}, {29, crashed(2, 25, 29), troubled},
			{50, running(3, 50, exited(25, 29, "Error")), troubled}, {54, crashed(3, 50, 54), failed},
		}},
		"nor is one that its liveness probe kills every minute": {probe: true, looks: []look{
			{10, running(3, 0, exited(-80, -20, "Error")), troubled}, {61, crashed(3, 0, 60), failed},
		}},
		"one that waited for something recovers": {probe: true, looks: []look{
			{1, crashed(1, 1, 1), troubled}, {12, crashed(2, 12, 12), troubled},
			{33, running(3, 33, exited(12, 12, "Error")), troubled}, {38, running(3, 33, exited(12, 12, "Error")), up},
		}},
		"crashes while a Job runs are forgiven": {calm: 40, looks: []look{
			{12, crashed(2, 12, 12), troubled}, {33, crashed(3, 33, 33), troubled}, {41, crashed(3, 33, 33), troubled}, {75, crashed(4, 75, 75), failed},
		}},
		"restarts of long ago do not make one crash fatal": {looks: []look{{0, crashed(9, 0, 0), troubled}}},
		"nor one crash of each replica": {twin: true, looks: []look{
			{1, running(9, 1, exited(0, 0, "Error")), troubled}, {6, running(9, 1, exited(0, 0, "Error")), up},
		}},
		"a crash after hours is no crash loop": {probe: true, looks: []look{{0, running(1, 0, exited(-9000, 0, "OOMKilled")), up}}},
		"nor is a restart of the node":         {probe: true, looks: []look{{0, running(1, 0, exited(-5, -1, "Unknown")), up}}},
		"a new pod has to outlive the one that crashed": {
			tracker: tracker{wasCrashing: true, crashedAfter: 4 * time.Second},
			looks:   []look{{3, running(0, 0, none), starting}, {9, running(0, 0, none), up}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.tracker.ref = worker
			for _, look := range test.looks {
				pod := corev1.Pod{Spec: corev1.PodSpec{RestartPolicy: corev1.RestartPolicyAlways, Containers: []corev1.Container{{Name: "app"}}}}
				if test.probe {
					pod.Spec.Containers[0].ReadinessProbe = &corev1.Probe{}
				}
				look.status.Name = "app"
				pod.Status.ContainerStatuses = []corev1.ContainerStatus{look.status}
				s := sighting{pods: []corev1.Pod{pod}}
				if test.twin {
					pod.UID = "twin"
					s.pods = append(s.pods, pod)
				}
				if !look.status.Ready {
					s.verdict.State = ready.Blocked
				}
				if got := test.tracker.see(s, at(look.at), at(test.calm)); got.progress != look.want {
					t.Errorf("at %ds: got %d (%s), want %d", look.at, got.progress, got.detail, look.want)
				}
			}
		})
	}
}
