package helm

import (
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/kube"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"
)

// Supervisor takes over two of Helm's decisions.
type Supervisor struct {
	// Await returns once the objects of a release are ready, or the Job of a hook has ended.
	Await func([]*unstructured.Unstructured) error
	// Keep is asked about each object that has left the release, before it is deleted.
	Keep func(*unstructured.Unstructured) bool
}

// supervised is Helm's client for a cluster, under a [Supervisor].
type supervised struct {
	*kube.Client
	Supervisor
	replacer replacer
	// unfinished has the manifests of the revisions that have failed since the last good one.
	unfinished []string
	failure    error
}

// Update also takes out what only a failed revision brought in. Helm compares
// with the last good one alone, so the very mistake that failed would stay.
func (s *supervised) Update(original, target kube.ResourceList, force bool) (*kube.Result, error) {
	for _, manifest := range slices.Compact(s.unfinished) {
		// What cannot be built has a kind that the cluster lacks, and so never got there.
		if failed, err := s.Build(strings.NewReader(manifest), false); err == nil {
			if result, err := s.update(failed, deepCopy(target), force); err != nil {
				return result, err
			}
		}
	}
	return s.update(original, target, force)
}

func (s *supervised) update(original, target kube.ResourceList, force bool) (*kube.Result, error) {
	original = original.Filter(func(info *resource.Info) bool { return target.Contains(info) || !s.Keep(objectOf(info)) })
	return s.replacer.Update(original, target, force)
}

// DeleteWithPropagationPolicy is what an uninstall calls. Hooks are deleted by another method.
func (s *supervised) DeleteWithPropagationPolicy(objects kube.ResourceList, policy metav1.DeletionPropagation) (*kube.Result, []error) {
	if objects = objects.Filter(func(info *resource.Info) bool { return !s.Keep(objectOf(info)) }); len(objects) == 0 {
		return &kube.Result{}, nil
	}
	return s.Client.DeleteWithPropagationPolicy(objects, policy)
}

// Wait leaves CRDs, which come before the release's other objects, to Helm.
func (s *supervised) Wait(objects kube.ResourceList, timeout time.Duration) error {
	if crds := ofKind(objects, "CustomResourceDefinition"); len(crds) > 0 {
		if err := s.Client.Wait(crds, timeout); err != nil {
			return err
		}
	}
	return s.await(objects)
}

// WatchUntilReady waits for a hook.
func (s *supervised) WatchUntilReady(objects kube.ResourceList, timeout time.Duration) error {
	if jobs := ofKind(objects, "Job"); len(jobs) == len(objects) {
		return s.await(jobs)
	}
	return s.Client.WatchUntilReady(objects, timeout)
}

func (s *supervised) await(infos kube.ResourceList) error {
	var objects []*unstructured.Unstructured
	for _, info := range infos {
		objects = append(objects, objectOf(info))
	}
	s.failure = s.Await(objects)
	return s.failure
}

func ofKind(objects kube.ResourceList, kind string) kube.ResourceList {
	return objects.Filter(func(info *resource.Info) bool { return info.Mapping.GroupVersionKind.Kind == kind })
}

// objectOf returns an object with only its identity.
func objectOf(info *resource.Info) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(info.Mapping.GroupVersionKind)
	object.SetName(info.Name)
	if info.Namespaced() {
		object.SetNamespace(info.Namespace)
	}
	return object
}

// deepCopy is needed since an update replaces each object with the cluster's.
func deepCopy(objects kube.ResourceList) kube.ResourceList {
	var copied kube.ResourceList
	for _, info := range objects {
		next := *info
		next.Object = info.Object.DeepCopyObject()
		copied = append(copied, &next)
	}
	return copied
}
