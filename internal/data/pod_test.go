package data

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/template/compose/podinit"
)

func TestThePodOfACopyCanWriteToNothingOfTheLiveOne(t *testing.T) {
	folder := corev1.Volume{Name: "folder", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/data"}}}
	w := &workload{kind: "Deployment", object: &appsv1.Deployment{}, template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		Volumes:    []corev1.Volume{{Name: "data", VolumeSource: claimSource("live")}, folder},
		Containers: []corev1.Container{{VolumeMounts: []corev1.VolumeMount{{Name: "data"}, {Name: "folder"}}}},
		InitContainers: []corev1.Container{{Env: []corev1.EnvVar{
			{Name: podinit.PlanVariable, Value: `{"hosts":[{"name":"my_db","address":"my-db-address"},{"name":"a","address":"127.0.0.1"}]}`},
		}}},
	}}}
	got := specOfCopy(w, "")
	empty := corev1.Volume{Name: "data", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}
	if diff := cmp.Diff([]corev1.Volume{folder, empty}, got.Volumes) +
		cmp.Diff([]corev1.VolumeMount{{Name: "data"}, {Name: "folder", ReadOnly: true}}, got.Containers[0].VolumeMounts) +
		cmp.Diff(`{"hosts":[{"name":"a","address":"127.0.0.1"}]}`, got.InitContainers[0].Env[0].Value); diff != "" {
		t.Error(diff)
	}
}
