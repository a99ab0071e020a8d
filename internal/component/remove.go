package component

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/helm"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// Unwanted returns the components that s has off and the cluster still has a
// trace of, each before the one that it needs.
func (c *Cluster) Unwanted(ctx context.Context, s Settings) ([]Component, error) {
	var unwanted []Component
	for _, component := range slices.Backward(Charted()) {
		if s.Enabled(component.Name) {
			continue
		}
		if owner, err := c.ownerOf(ctx, component.marker()); err != nil {
			return nil, err
		} else if owner == tsbup {
			unwanted = append(unwanted, component)
		}
	}
	return unwanted, nil
}

// Remove deprovisions the instances that depend on components, and then removes those, in order.
func (c *Cluster) Remove(ctx context.Context, components []Component, s Settings, r steps.Reporter) error {
	if err := c.deprovision(ctx, components, r); err != nil {
		return err
	}
	for _, component := range components {
		r.Progress("removing " + component.Name)
		if err := c.uninstall(ctx, component, s, r); err != nil {
			return fmt.Errorf("remove %s: %w", component.Name, err)
		}
	}
	return nil
}

func (c *Cluster) uninstall(ctx context.Context, component Component, s Settings, r steps.Reporter) error {
	if err := component.preDelete.run(ctx, c, s, r); err != nil {
		return err
	}
	if err := c.unregister(ctx, component); err != nil {
		return err
	}
	installer, err := helm.NewClient(ctx, c.Config, component.Name)
	if err != nil {
		return err
	}
	if err := installer.Uninstall(); err != nil {
		return err
	}
	if err := c.Await(ctx, r, c.noPods(component.Name)); err != nil {
		return err
	}
	if err := component.postDelete.run(ctx, c, s, r); err != nil {
		return err
	}
	return c.delete(ctx, component.marker())
}

func (c *Cluster) noPods(name string) ready.Check {
	return ready.Check{Watch: []client.ObjectList{&corev1.PodList{}}, Namespace: name, Run: func(ctx context.Context) error {
		var pods corev1.PodList
		if err := c.Client.List(ctx, &pods, client.InNamespace(name), client.MatchingLabels{nameLabel: name}); err != nil {
			return err
		}
		for _, pod := range pods.Items {
			if pod.DeletionTimestamp == nil || time.Now().Before(pod.DeletionTimestamp.Time) { // Past that, its node is gone.
				return fmt.Errorf("pod %s/%s is still stopping", name, pod.Name)
			}
		}
		return nil
	}}
}

// Purge removes every trace of tsbup from a cluster, except a definition that still has objects of the user's.
func (c *Cluster) Purge(ctx context.Context, s Settings, r steps.Reporter) error {
	s.Components = nil
	unwanted, err := c.Unwanted(ctx, s)
	if err != nil {
		return err
	}
	if err := c.Remove(ctx, unwanted, s, r); err != nil {
		return err
	}
	for _, component := range Charted() {
		if err := c.removeUnusedCRDs(ctx, component, s, r); err != nil {
			return err
		}
		if err := c.removeNamespace(ctx, component, r); err != nil {
			return err
		}
	}
	return c.delete(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: settingsNamespace, Name: settingsName}})
}

func (c *Cluster) removeNamespace(ctx context.Context, component Component, r steps.Reporter) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: component.Name}}
	if owner, err := c.ownerOf(ctx, namespace); owner != tsbup {
		return err
	}
	if !component.Default {
		if foreign, err := c.hasForeignRelease(ctx, component); err != nil {
			return err
		} else if foreign {
			r.Warning(fmt.Sprintf("the namespace %s stays, for a Helm release that tsbup did not install", component.Name))
			return nil
		}
	}
	return c.delete(ctx, namespace)
}

func (c *Cluster) removeUnusedCRDs(ctx context.Context, component Component, s Settings, r steps.Reporter) error {
	release, err := component.release(s)
	if err != nil {
		return err
	}
	crds, err := definitions(release)
	if err != nil {
		return err
	}
	for _, crd := range crds {
		if err := c.Client.Get(ctx, client.ObjectKeyFromObject(&crd), &crd); client.IgnoreNotFound(err) != nil {
			return err
		} else if err != nil || crd.Labels[managerLabel] != manager {
			continue
		}
		var objects metav1.PartialObjectMetadataList
		objects.SetGroupVersionKind(schema.GroupVersionKind{Group: crd.Spec.Group, Version: crd.Spec.Versions[0].Name, Kind: crd.Spec.Names.ListKind})
		if err := ignoreAbsent(c.Client.List(ctx, &objects)); err != nil {
			return err
		}
		var kept []string
		for _, object := range objects.Items {
			if metav1.GetControllerOf(&object) == nil { // The others go with their owners.
				kept = append(kept, object.Namespace+"/"+object.Name)
			}
		}
		if len(kept) > 0 {
			r.Warning(fmt.Sprintf("the definition %s stays, for %s", crd.Name, listSome(kept)))
		} else if err := c.delete(ctx, &crd); err != nil {
			return err
		}
	}
	return nil
}

// listSome keeps a message short however many names there are.
func listSome(names []string) string { return failure.List(names, 10) }
