package project

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/steps"
)

const fieldOwner = client.FieldOwner("tsbup-project")

func (a *applier) applyManifests(ctx context.Context, r steps.Reporter) error {
	manifests, err := readManifests(a.env.Manifests)
	if err != nil {
		return err
	}
	if len(manifests) == 0 {
		r.Warning("the manifests hold no object")
	}
	for _, m := range manifests {
		if a.LoadImages != nil {
			preferLoadedImages(m.Unstructured, a.env.Images)
		}
		err := retry.OnError(settling(), isUnsettled, func() error { return a.applyObject(ctx, m.Unstructured) })
		if apierrors.IsInvalid(err) || meta.IsNoMatchError(err) {
			return m.source.Errorf("apply %s: %w", describe(m), err)
		}
		if err != nil {
			return fmt.Errorf("apply %s: %w", describe(m), err)
		}
		a.awaited = append(a.awaited, m.Unstructured)
	}
	return nil
}

// settling gives a new CRD about three seconds to be served, and a new namespace to get its service account.
func settling() wait.Backoff {
	return wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 7}
}

func isUnsettled(err error) bool {
	return meta.IsNoMatchError(err) || apierrors.IsNotFound(err) || apierrors.IsForbidden(err)
}

func (a *applier) applyObject(ctx context.Context, object *unstructured.Unstructured) error {
	namespaced, err := a.kube.IsObjectNamespaced(object)
	if err != nil {
		return err
	}
	if namespaced && object.GetNamespace() == "" {
		object.SetNamespace(a.Namespace)
	}
	// What "kubectl get -o yaml" adds would tie the object to another cluster.
	for _, field := range []string{"resourceVersion", "uid", "managedFields", "creationTimestamp"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	apply := func() error {
		return a.kube.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), fieldOwner, client.ForceOwnership)
	}
	err = apply()
	if object.GetKind() != "Job" || !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), "field is immutable") {
		return err
	}
	// A Job cannot be changed, only run anew.
	if err := a.kube.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil {
		return err
	}
	return apply()
}

func describe(object client.Object) string {
	return object.GetObjectKind().GroupVersionKind().Kind + " " + object.GetName()
}
