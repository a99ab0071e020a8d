package component

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/kube/helm"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

const (
	// catchUpTimeout allows for several readings of a pod's metrics.
	catchUpTimeout = time.Minute
	// transientTimeout is how long a [transientError] may last before it is reported.
	transientTimeout = 15 * time.Second
)

// Install brings a component's objects in line with s, and does not wait for its
// pods. It reports whether they were so already, and the component usable.
func (c *Cluster) Install(ctx context.Context, component Component, s Settings, r steps.Reporter) (settled bool, err error) {
	release, err := component.release(s)
	if err != nil {
		return false, err
	}
	installer, err := helm.NewClient(ctx, c.Config, component.Name)
	if err != nil {
		return false, err
	}
	unchanged, err := installer.Has(release)
	if err != nil {
		return false, err
	}
	if err := c.ensureNamespace(ctx, component, r); err != nil {
		return false, err
	}
	renewed, err := c.ensureCertificate(ctx, component, s)
	if err != nil {
		return false, err
	}
	newAuthority, err := c.ensureAuthority(ctx, component)
	if err != nil {
		return false, err
	}
	renewed = renewed || newAuthority
	if unchanged && !renewed && c.Report(ctx, component) == nil {
		return true, nil
	}

	if err := c.applyCRDs(ctx, release, r); err != nil {
		return false, err
	}
	// The kubelet takes a minute to show a pod its new Secret, and up to five to retry one that has been crashing.
	if err := c.restartPods(ctx, component.Name, func(pod *corev1.Pod) bool { return renewed || c.Workloads.IsFailing(pod) }); err != nil {
		return false, err
	}
	if unchanged {
		return false, installer.Restore()
	}
	return false, installer.Apply(release)
}

// Ready waits until an installed component is usable, and registers it on the way.
func (c *Cluster) Ready(ctx context.Context, component Component, s Settings, r steps.Reporter) error {
	if err := component.postInstall.run(ctx, c, s, r); err != nil {
		return err
	}
	if err := c.Await(ctx, r, component.running.of(c)...); err != nil {
		return err
	}
	if err := c.register(ctx, component, s); err != nil {
		return err
	}
	if err := c.Await(ctx, r, c.registered(component)...); err != nil {
		return err
	}
	if err := component.postRegister.run(ctx, c, s, r); err != nil {
		return err
	}
	return c.Await(ctx, r, component.usable.of(c)...)
}

// FollowsProject reports whether the component takes a while to notice what a project has made.
func (c Component) FollowsProject() bool { return c.caughtUp != nil }

// CatchUp waits for such a component. It only warns if that takes too long, since the cause is then in what the user made.
func (c *Cluster) CatchUp(ctx context.Context, component Component, namespace string, r steps.Reporter) error {
	bounded, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	err := c.Await(bounded, r, component.caughtUp(c, namespace))
	if err != nil && ctx.Err() == nil {
		r.Warning(err.Error())
		return nil
	}
	return err
}

// Report says why a component is not usable, and changes nothing.
func (c *Cluster) Report(ctx context.Context, component Component) error {
	if component.values != nil {
		if err := ready.Once(ctx, c.certificateValid(component)); err != nil {
			return err
		}
	}
	if err := ready.Once(ctx, component.running.of(c)...); err != nil {
		return c.blameAPIService(ctx, component, err)
	}
	checks := append(c.registered(component), component.usable.of(c)...)
	err := ready.Once(ctx, checks...)
	if errors.As(err, &transientError{}) {
		bounded, cancel := context.WithTimeout(ctx, transientTimeout)
		defer cancel()
		if ready.Await(bounded, c.Client, func(string) {}, checks...) == nil {
			return nil
		}
	}
	return err
}

// transientError is a state that a healthy component passes through in its daily work.
type transientError struct{ error }

func (c *Cluster) ensureNamespace(ctx context.Context, component Component, r steps.Reporter) error {
	name := component.Name
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	switch err := c.Client.Get(ctx, client.ObjectKey{Name: name}, namespace); {
	case client.IgnoreNotFound(err) != nil:
		return err
	case err == nil && namespace.DeletionTimestamp == nil:
		return nil
	case err == nil:
		// A namespace cannot finish deleting while an API without a server is registered.
		if err := c.unregister(ctx, component); err != nil {
			return err
		}
		if err := c.Await(ctx, r, c.gone("namespace", namespace)); err != nil {
			return err
		}
	}
	return c.apply(ctx, corev1ac.Namespace(name).WithLabels(managed()))
}

func definitions(release *helm.Release) ([]apiextensionsv1.CustomResourceDefinition, error) {
	objects, err := kube.Decode(release.CRDs())
	crds := make([]apiextensionsv1.CustomResourceDefinition, len(objects))
	for i := 0; i < len(objects) && err == nil; i++ {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(objects[i].Object, &crds[i])
	}
	return crds, err
}

func (c *Cluster) applyCRDs(ctx context.Context, release *helm.Release, r steps.Reporter) error {
	objects, err := kube.Decode(release.CRDs())
	if err != nil {
		return err
	}
	if err := c.applyAll(ctx, objects); err != nil {
		return err
	}
	crds, err := definitions(release)
	for i := 0; i < len(crds) && err == nil; i++ {
		spec := crds[i].Spec
		err = c.Await(ctx, r, c.serves(schema.GroupVersion{Group: spec.Group, Version: spec.Versions[0].Name}, spec.Names.Plural))
	}
	return err
}

func (c *Cluster) restartPods(ctx context.Context, namespace string, wanted func(*corev1.Pod) bool) error {
	var pods corev1.PodList
	if err := c.Client.List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabels{nameLabel: namespace}); err != nil {
		return err
	}
	for i := range pods.Items {
		if pod := &pods.Items[i]; wanted(pod) {
			if err := c.delete(ctx, pod); err != nil {
				return err
			}
		}
	}
	return nil
}
