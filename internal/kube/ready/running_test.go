package ready

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

func TestAJobThatMayKeepRunningIsReadyOnceItHasRunForAWhile(t *testing.T) {
	for _, test := range []struct {
		annotation string
		uptime     time.Duration
		want       State
	}{{"true", time.Minute, Ready}, {"true", -time.Minute, Starting}, {"", time.Minute, Starting}} {
		labels := map[string]string{"job": "j"}
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p", Labels: labels}, Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(time.Now().Add(-test.uptime))}},
		}}}}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&batchv1.Job{
			TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{AnnotationMayKeepRunning: test.annotation}},
			Spec:       batchv1.JobSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}},
		})
		if err != nil {
			t.Fatal(err)
		}
		got, err := Checker{User: fake.NewFakeClient(pod)}.Check(t.Context(), &unstructured.Unstructured{Object: content})
		if err != nil || got.State != test.want {
			t.Errorf("%+v: got %+v, %v", test, got, err)
		}
	}
}
