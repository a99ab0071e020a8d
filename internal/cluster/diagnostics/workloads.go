package diagnostics

import (
	"context"
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// workloadPods are the pods of a namespace, under the KIND/NAME of each thing that they belong to, in lower case.
type workloadPods map[string][]corev1.Pod

func listWorkloadPods(ctx context.Context, c client.Reader, namespace string) (workloadPods, error) {
	var pods corev1.PodList
	var replicaSets appsv1.ReplicaSetList
	var jobs batchv1.JobList
	in := client.InNamespace(namespace)
	if err := errors.Join(c.List(ctx, &pods, in), c.List(ctx, &replicaSets, in), c.List(ctx, &jobs, in)); err != nil {
		return nil, err
	}
	controllers := map[string]*metav1.OwnerReference{}
	for _, set := range replicaSets.Items {
		controllers[workloadKey("ReplicaSet", set.Name)] = metav1.GetControllerOf(&set)
	}
	for _, job := range jobs.Items {
		controllers[workloadKey("Job", job.Name)] = metav1.GetControllerOf(&job)
	}
	index := workloadPods{}
	for _, pod := range pods.Items {
		keys := []string{workloadKey("Pod", pod.Name)}
		if owner := metav1.GetControllerOf(&pod); owner != nil {
			keys = append(keys, workloadKey(owner.Kind, owner.Name))
			if above := controllers[keys[1]]; above != nil {
				keys = append(keys, workloadKey(above.Kind, above.Name))
			}
		}
		for _, key := range keys {
			index[key] = append(index[key], pod)
		}
	}
	return index, nil
}

func workloadKey(kind, name string) string { return strings.ToLower(kind) + "/" + name }

// named returns the pods of the workloads called NAME, or KIND/NAME.
func (w workloadPods) named(name string) []corev1.Pod {
	if kind, name, ok := strings.Cut(name, "/"); ok {
		return w[workloadKey(kind, name)]
	}
	return w.of(func(key string) bool { return strings.HasSuffix(key, "/"+name) })
}

// of returns the pods under the matching keys, each once.
func (w workloadPods) of(match func(key string) bool) []corev1.Pod {
	var pods []corev1.Pod
	for key := range w {
		if match(key) {
			pods = append(pods, w[key]...)
		}
	}
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(pods, func(a, b corev1.Pod) bool { return a.Name == b.Name })
}

// names returns those that a user would type.
func (w workloadPods) names() []string {
	var names []string
	for key := range w {
		if kind, name, _ := strings.Cut(key, "/"); kind != "pod" && kind != "replicaset" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
