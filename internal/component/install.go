package component

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/helm"
	"github.com/tsbup/tsbup/internal/pki"
	"github.com/tsbup/tsbup/internal/ready"
)

// Install brings a component's objects in line with s, and does not wait for its pods.
func (c *Cluster) Install(ctx context.Context, component Component, s Settings, r Reporter) error {
	release, err := component.release(s)
	if err != nil {
		return err
	}
	installer, err := helm.NewClient(ctx, c.Config, component.Name)
	if err != nil {
		return err
	}
	unchanged, err := installer.Has(release)
	if err != nil {
		return err
	}
	if err := c.ensureNamespace(ctx, component.Name, r); err != nil {
		return err
	}
	renewed, err := c.ensureCertificate(ctx, component, s)
	if err != nil {
		return err
	}
	if unchanged && !renewed && c.Report(ctx, component) == nil {
		return nil
	}

	if err := c.applyCRDs(ctx, release, r); err != nil {
		return err
	}
	// The kubelet takes a minute to show a pod its new Secret, and up to five to retry one that has been crashing.
	if err := c.restartPods(ctx, component.Name, func(pod *corev1.Pod) bool { return renewed || c.Workloads.IsStuck(pod) }); err != nil {
		return err
	}
	if unchanged {
		return installer.Restore()
	}
	return installer.Apply(release)
}

// Ready waits until an installed component is usable, and registers it on the way.
func (c *Cluster) Ready(ctx context.Context, component Component, s Settings, r Reporter) error {
	if err := c.Await(ctx, r, component.running(c)...); err != nil {
		return err
	}
	if component.register != nil {
		if err := component.register(ctx, c, s, r); err != nil {
			return err
		}
	}
	return c.Await(ctx, r, component.usable(c)...)
}

// Report says why a component is not usable, and changes nothing.
func (c *Cluster) Report(ctx context.Context, component Component) error {
	if component.values == nil {
		return ready.Once(ctx, component.usable(c)...)
	}
	return ready.Once(ctx, slices.Concat([]ready.Check{c.certificateValid(component)}, component.running(c), component.usable(c))...)
}

func (c *Cluster) ensureNamespace(ctx context.Context, name string, r Reporter) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	switch err := c.Client.Get(ctx, client.ObjectKey{Name: name}, namespace); {
	case client.IgnoreNotFound(err) != nil:
		return err
	case err == nil && namespace.DeletionTimestamp == nil:
		return nil
	case err == nil:
		// A namespace cannot finish deleting while an API without a server is registered.
		if name == Catalog {
			if err := unregisterCatalog(ctx, c, r); err != nil {
				return err
			}
		}
		if err := c.Await(ctx, r, c.gone("namespace", namespace)); err != nil {
			return err
		}
	}
	return c.apply(ctx, corev1ac.Namespace(name).WithLabels(managed()))
}

func (c Component) tlsSecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.Name, Name: c.service + "-tls"}}
}

func serviceHosts(name, namespace string) []string {
	host := name + "." + namespace + ".svc"
	return []string{host, host + ".cluster.local"}
}

// certificate returns the data of a component's TLS Secret.
func (c *Cluster) certificate(ctx context.Context, component Component) (map[string][]byte, error) {
	secret := component.tlsSecret()
	err := c.Client.Get(ctx, client.ObjectKeyFromObject(secret), secret)
	return secret.Data, err
}

func (c *Cluster) certificateValid(component Component) ready.Check {
	return ready.Check{Run: func(ctx context.Context) error {
		data, err := c.certificate(ctx, component)
		if err == nil {
			err = pki.Verify(data, serviceHosts(component.service, component.Name), time.Now())
		}
		if err != nil {
			return fmt.Errorf("certificate of %s: %w", component.service, err)
		}
		return nil
	}}
}

// ensureCertificate keeps the Secret outside the release, where it would differ in every rendering.
func (c *Cluster) ensureCertificate(ctx context.Context, component Component, s Settings) (renewed bool, err error) {
	hosts := serviceHosts(component.service, component.Name)
	if component.Name == Catalog && len(s.Set) > 0 {
		if hosts, err = withAPIServiceHosts(hosts, s); err != nil {
			return false, err
		}
	}
	data, err := c.certificate(ctx, component)
	if client.IgnoreNotFound(err) != nil || !pki.Due(data, hosts, time.Now()) {
		return false, err
	}
	if data, err = pki.Issue(hosts, time.Now()); err != nil {
		return false, err
	}
	secret := component.tlsSecret()
	return true, c.apply(ctx, corev1ac.Secret(secret.Name, secret.Namespace).WithLabels(managed()).WithType(corev1.SecretTypeTLS).WithData(data))
}

func definitions(release *helm.Release) ([]apiextensionsv1.CustomResourceDefinition, error) {
	objects, err := decode(release.CRDs())
	crds := make([]apiextensionsv1.CustomResourceDefinition, len(objects))
	for i := 0; i < len(objects) && err == nil; i++ {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(objects[i].Object, &crds[i])
	}
	return crds, err
}

func (c *Cluster) applyCRDs(ctx context.Context, release *helm.Release, r Reporter) error {
	objects, err := decode(release.CRDs())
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
