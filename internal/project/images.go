package project

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/distribution/reference"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/steps"
)

// loadImages puts the project's images in the nodes, and restarts what runs an older one.
func (a *applier) loadImages(ctx context.Context, r steps.Reporter) error {
	if a.LoadImages == nil {
		r.Warning("images can be loaded only into a cluster that tsbup made; this one will pull them")
		return nil
	}
	replaced, err := a.LoadImages(ctx, a.env.Images...)
	if err != nil || len(replaced) == 0 {
		return err
	}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		var workloads unstructured.UnstructuredList
		workloads.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind(kind + "List"))
		if err := a.kube.List(ctx, &workloads); err != nil {
			return fmt.Errorf("list the %ss to restart: %w", kind, err)
		}
		for _, workload := range workloads.Items {
			if len(containersWith(&workload, replaced)) == 0 {
				continue
			}
			r.Progress("restarting " + describe(&workload))
			if err := a.restart(ctx, &workload); err != nil {
				return fmt.Errorf("restart %s: %w", describe(&workload), err)
			}
			a.awaited = append(a.awaited, &workload)
		}
	}
	return nil
}

// restart does what "kubectl rollout restart" does.
func (a *applier) restart(ctx context.Context, workload *unstructured.Unstructured) error {
	patch := client.MergeFrom(workload.DeepCopy())
	err := unstructured.SetNestedField(workload.Object, time.Now().Format(time.RFC3339Nano),
		"spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt")
	if err != nil {
		return err
	}
	return a.kube.Patch(ctx, workload, patch)
}

// preferLoadedImages keeps the kubelet from pulling an image that was loaded,
// as it otherwise would for the tag "latest".
func preferLoadedImages(object *unstructured.Unstructured, images []string) {
	for _, container := range containersWith(object, images) {
		if container["imagePullPolicy"] == nil {
			container["imagePullPolicy"] = string(corev1.PullIfNotPresent)
		}
	}
}

// containersWith returns the containers of a pod or a workload that run one of the images.
func containersWith(object *unstructured.Unstructured, images []string) []map[string]any {
	podSpec := []string{"spec", "template", "spec"}
	switch object.GetKind() {
	case "Pod":
		podSpec = []string{"spec"}
	case "CronJob":
		podSpec = append([]string{"spec", "jobTemplate"}, podSpec...)
	}
	var found []map[string]any
	for _, key := range []string{"initContainers", "containers"} {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, append(podSpec, key)...)
		containers, _ := value.([]any)
		for _, item := range containers {
			container, _ := item.(map[string]any)
			image, _ := container["image"].(string)
			if slices.ContainsFunc(images, func(other string) bool { return fullName(other) == fullName(image) }) {
				found = append(found, container)
			}
		}
	}
	return found
}

// fullName spells out the registry and the tag that an image's name may leave out.
func fullName(image string) string {
	if named, err := reference.ParseDockerRef(image); err == nil {
		return named.String()
	}
	return image
}
