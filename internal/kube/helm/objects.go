package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/kube"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/resource"
)

// replacer deletes and creates the objects that an upgrade cannot change in place.
type replacer struct {
	kube.Interface
	ctx context.Context
}

func (r replacer) Update(original, target kube.ResourceList, force bool) (result *kube.Result, err error) {
	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 6}
	waitErr := wait.ExponentialBackoffWithContext(r.ctx, backoff, func(context.Context) (bool, error) {
		result, err = r.Interface.Update(original, target, force)
		stuck := target.Filter(func(object *resource.Info) bool {
			return needsReplacing(err, object.Mapping.GroupVersionKind.Kind, object.Name)
		})
		if len(stuck) == 0 {
			return true, nil
		}
		_, errs := r.Delete(stuck)
		return false, errors.Join(errs...)
	})
	if result == nil {
		result = &kube.Result{} // Helm reads it even after an error.
	}
	return result, errors.Join(err, waitErr)
}

// needsReplacing reads the error of an update, which Helm gives only as text. Kinds that hold data are never replaced.
func needsReplacing(err error, kind, name string) bool {
	if err == nil || !slices.Contains([]string{"Deployment", "DaemonSet", "Job", "Service", "RoleBinding", "ClusterRoleBinding"}, kind) {
		return false
	}
	for failure := range strings.SplitSeq(err.Error(), " && ") {
		if strings.Contains(failure, fmt.Sprintf("cannot patch %q with kind %s:", name, kind)) &&
			(strings.Contains(failure, "immutable") || strings.Contains(failure, "cannot change") || strings.Contains(failure, "may not change")) {
			return true
		}
	}
	return false
}

// markOwned adds what Helm adds to the objects of a release, and leaves out of its stored manifest.
func markOwned(objects kube.ResourceList, namespace, release string) error {
	for _, info := range objects {
		object, err := meta.Accessor(info.Object)
		if err != nil {
			return err
		}
		object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{"app.kubernetes.io/managed-by": "Helm"}))
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{
			"meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": namespace,
		}))
	}
	return nil
}
