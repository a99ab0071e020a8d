package ready

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestAPodSaysWhyItIsNotReady(t *testing.T) {
	booted := time.Date(2030, 1, 2, 0, 0, 0, 5e8, time.UTC)
	const (
		before, after = "2030-01-01T00:00:00Z", "2030-01-02T00:00:00Z"
		up            = `{conditions: [{type: Ready, status: "True"}], containerStatuses: [{ready: true, state: {running: {startedAt: %q}}}]}`
		down          = `containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, reason: %s, message: oops, finishedAt: %q}}}]`
		unschedulable = `conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: %s}]`
	)
	for name, c := range map[string]struct {
		status, want string
		stuck        bool
	}{
		"ready":                    {fmt.Sprintf(up, after), "<nil>", false},
		"ready before a restart":   {fmt.Sprintf(up, before), "is not ready", false},
		"crashing":                 {fmt.Sprintf(down, "Error", after), "crashes: Error with status 1: oops", true},
		"crashed before a restart": {fmt.Sprintf(down, "Error", before), "is not ready", false},
		"ended by a restart":       {fmt.Sprintf(down, "Unknown", after), "is not ready", false},
		"no image":                 {`containerStatuses: [{state: {waiting: {reason: ErrImageNeverPull, message: absent}}}]`, "ErrImageNeverPull: absent", true},
		"no room":                  {fmt.Sprintf(unschedulable, "Insufficient memory"), "unschedulable: Insufficient memory", true},
		"no pod network yet":       {fmt.Sprintf(unschedulable, `"1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }"`), "unschedulable", false},
		"an unnamed taint":         {fmt.Sprintf(unschedulable, `"1 node(s) had untolerated taint(s)"`), "unschedulable", false},
		"a taint that stays":       {fmt.Sprintf(unschedulable, `"1 node(s) had untolerated taint {dedicated: gpu}"`), "unschedulable", true},
		"no node yet":              {fmt.Sprintf(unschedulable, "no nodes available"), "unschedulable", false},
	} {
		var pod corev1.Pod
		if err := yaml.UnmarshalStrict([]byte(c.status), &pod.Status); err != nil {
			t.Fatal(err)
		}
		if err := podReason(&pod, booted); !strings.Contains(fmt.Sprint(err), c.want) || IsStuck(err) != c.stuck {
			t.Errorf("%s: got %v (stuck: %v), want %s (stuck: %v)", name, err, IsStuck(err), c.want, c.stuck)
		}
	}
}

func TestAPodThatRunsAgainAfterACrashGetsItsTime(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		started        time.Time
		exit           string
		ready          bool
		stuck, failing bool
	}{
		"between two crashes":        {started: now.Add(time.Hour), exit: "Error", stuck: true, failing: true},
		"slow to get ready":          {started: now.Add(-time.Minute), exit: "Error", failing: true},
		"recovered":                  {started: now.Add(-time.Minute), exit: "Error", ready: true},
		"slow after the node's boot": {started: now.Add(-time.Minute), exit: "Unknown"},
	} {
		pod := &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
			RestartCount:         100,
			State:                corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(c.started)}},
			LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 2, Reason: c.exit, FinishedAt: metav1.NewTime(c.started)}},
		}}}}
		if c.ready {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}
		if stuck, failing := IsStuck(podReason(pod, time.Time{})), (Workloads{}).IsFailing(pod); stuck != c.stuck || failing != c.failing {
			t.Errorf("%s: stuck is %t and failing %t, want %t and %t", name, stuck, failing, c.stuck, c.failing)
		}
	}
}
