package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tsbup/tsbup/internal/template/kinds"
)

// hooks adds d's pre and mid hooks as init containers, and returns its post hook as a Job.
func (t *translator) hooks(d *appsv1.Deployment, params kinds.StrategyParams, resources corev1.ResourceRequirements) []object {
	pod := &d.Spec.Template.Spec
	var jobs []object
	if container, ok := t.hookContainer("post", params.Post, pod, resources); ok {
		job := hookJob(d, container, params.Post)
		t.note("the post hook becomes Job %s, which runs once", job.Name)
		jobs = append(jobs, job)
	}

	for _, early := range []struct {
		stage string
		hook  *kinds.Hook
	}{{"pre", params.Pre}, {"mid", params.Mid}} {
		container, ok := t.hookContainer(early.stage, early.hook, pod, resources)
		if !ok {
			continue
		}
		if mayFail(early.hook) {
			container.Command = append([]string{"/bin/sh", "-c", `"$@" || true`, container.Name}, container.Command...)
		}
		t.note("the %s hook becomes an init container, which runs whenever a pod starts", early.stage)
		pod.InitContainers = append(pod.InitContainers, container)
	}
	return jobs
}

// hookContainer returns the container that runs hook: the one that it names, with its command and volumes.
func (t *translator) hookContainer(stage string, hook *kinds.Hook, pod *corev1.PodSpec, resources corev1.ResourceRequirements) (corev1.Container, bool) {
	if hook == nil || hook.Exec == nil {
		return corev1.Container{}, false
	}
	i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == hook.Exec.ContainerName })
	if i < 0 && len(pod.Containers) != 1 {
		t.problem(fmt.Sprintf("the %s hook names container %q, which the pod does not have", stage, hook.Exec.ContainerName), "correct its containerName")
		return corev1.Container{}, false
	}
	base := pod.Containers[max(i, 0)].DeepCopy()
	if len(resources.Limits)+len(resources.Requests) == 0 {
		resources = base.Resources
	}
	volumes := sets.New(hook.Exec.Volumes...)
	return corev1.Container{
		Name:            stage + "-hook",
		Image:           base.Image,
		ImagePullPolicy: base.ImagePullPolicy,
		Command:         hook.Exec.Command,
		WorkingDir:      base.WorkingDir,
		EnvFrom:         base.EnvFrom,
		Env:             lastOfEachName(append(base.Env, hook.Exec.Env...)),
		Resources:       resources,
		SecurityContext: base.SecurityContext,
		VolumeMounts:    slices.DeleteFunc(base.VolumeMounts, func(m corev1.VolumeMount) bool { return !volumes.Has(m.Name) }),
	}, true
}

// hookJob returns a Job whose pod is like d's, but without its labels: no Service may send it traffic.
func hookJob(d *appsv1.Deployment, container corev1.Container, hook *kinds.Hook) *batchv1.Job {
	pod := d.Spec.Template.Spec.DeepCopy()
	pod.InitContainers, pod.Containers = nil, []corev1.Container{container}
	// A rule that keeps d's pods apart would keep the hook off a cluster's only node.
	if pod.Affinity != nil {
		pod.Affinity.PodAntiAffinity = nil
	}
	pod.RestartPolicy = corev1.RestartPolicyOnFailure
	volumes := sets.New(hook.Exec.Volumes...)
	pod.Volumes = slices.DeleteFunc(pod.Volumes, func(v corev1.Volume) bool { return !volumes.Has(v.Name) })

	job := &batchv1.Job{
		TypeMeta: typeMeta(batchv1.SchemeGroupVersion, "Job"),
		ObjectMeta: metav1.ObjectMeta{
			Name:        Label(d.Name+"-post-hook", maxLabel),
			Namespace:   d.Namespace,
			Labels:      maps.Clone(d.Labels),
			Annotations: map[string]string{AnnotationAfterReady: "true"},
		},
		Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: *pod}},
	}
	if mayFail(hook) {
		job.Annotations[AnnotationWaitForReady] = "false"
	}
	return job
}

func mayFail(hook *kinds.Hook) bool { return strings.EqualFold(hook.FailurePolicy, "Ignore") }
