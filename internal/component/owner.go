package component

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/helm"
)

// owner is who made an object.
type owner int

const (
	nobody owner = iota // It does not exist.
	tsbup
	another
)

func (c *Cluster) ownerOf(ctx context.Context, object client.Object) (owner, error) {
	if err := c.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return nobody, client.IgnoreNotFound(err)
	}
	if object.GetLabels()[managerLabel] == manager {
		return tsbup, nil
	}
	return another, nil
}

// CheckNames refuses a cluster in which the user has something of their own where an optional
// component of s would go: these have everyday names. saved is what the cluster has now, if anything.
func (c *Cluster) CheckNames(ctx context.Context, s Settings, saved *Settings) error {
	for _, component := range Charted() {
		if component.Default || !s.Enabled(component.Name) {
			continue
		}
		if err := c.checkNames(ctx, component, s, saved != nil && saved.Enabled(component.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) checkNames(ctx context.Context, component Component, s Settings, wasEnabled bool) error {
	taken := func(what string) error {
		return failure.Hint(fmt.Errorf("the cluster has a %s %s, which tsbup did not make and needs for the component of that name", what, component.Name),
			"remove it, or add --disable %s", component.Name)
	}
	switch owner, err := c.ownerOf(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: component.Name}}); {
	case err != nil:
		return err
	case owner == another:
		return taken("namespace")
	case owner == tsbup && !wasEnabled: // It stayed when the component was disabled.
		if foreign, err := c.hasForeignRelease(ctx, component); err != nil {
			return err
		} else if foreign {
			return taken("Helm release")
		}
	}
	if err := c.checkAPIs(ctx, component); err != nil || component.vacant == nil {
		return err
	}
	return component.vacant(ctx, c, s)
}

// hasForeignRelease reports whether there is a release of the component's name without the marker of ours.
func (c *Cluster) hasForeignRelease(ctx context.Context, component Component) (bool, error) {
	if owner, err := c.ownerOf(ctx, component.marker()); err != nil || owner == tsbup {
		return false, err
	}
	installer, err := helm.NewClient(ctx, c.Config, component.Name)
	if err != nil {
		return false, err
	}
	return installer.Exists()
}
