package component

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// What tsbup makes outside a release has this field manager and label.
const (
	manager      = "tsbup"
	managerLabel = "app.kubernetes.io/managed-by"
)

// nameLabel holds the name of the release on each of its pods.
const nameLabel = "app.kubernetes.io/name"

func managed() map[string]string { return map[string]string{managerLabel: manager} }

// Cluster is a connection to a cluster's API server.
type Cluster struct {
	Config    *rest.Config
	Client    client.WithWatch
	Discovery *discovery.DiscoveryClient
	Workloads ready.Workloads
}

// Connect sends no request. booted is when each node started, where that is known.
func Connect(config *rest.Config, booted map[string]time.Time) (*Cluster, error) {
	c, err := kube.NewClient(config)
	if err != nil {
		return nil, err
	}
	discoverer, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Cluster{config, c, discoverer, ready.Workloads{Client: c, Booted: booted}}, nil
}

// Await waits for each of the checks in turn.
func (c *Cluster) Await(ctx context.Context, r steps.Reporter, checks ...ready.Check) error {
	return ready.Await(ctx, c.Client, r.Progress, checks...)
}

// serves checks that discovery lists the resources of an API, as every client needs before it can use them.
func (c *Cluster) serves(api schema.GroupVersion, resources ...string) ready.Check {
	return ready.Check{Run: func(context.Context) error {
		_, listed, _, err := c.Discovery.GroupsAndMaybeResources()
		if err == nil && listed == nil { // A cluster that lists them one API at a time.
			_, err = c.Discovery.ServerResourcesForGroupVersion(api.String())
			return err
		}
		served := ptr.Deref(listed[api], metav1.APIResourceList{}).APIResources
		for _, resource := range resources {
			if err == nil && !slices.ContainsFunc(served, func(r metav1.APIResource) bool { return r.Name == resource }) {
				err = fmt.Errorf("discovery does not list %s of %s", resource, api)
			}
		}
		return err
	}}
}

func (c *Cluster) apply(ctx context.Context, object runtime.ApplyConfiguration) error {
	return c.Client.Apply(ctx, object, client.FieldOwner(manager), client.ForceOwnership)
}

func (c *Cluster) applyAll(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		object.SetLabels(labels.Merge(object.GetLabels(), managed()))
		if err := c.apply(ctx, client.ApplyConfigurationFromUnstructured(object)); err != nil {
			return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// delete deletes an object, if it and its kind exist.
func (c *Cluster) delete(ctx context.Context, object client.Object) error {
	if err := ignoreAbsent(c.Client.Delete(ctx, object)); err != nil {
		return fmt.Errorf("delete %s: %w", object.GetName(), err)
	}
	return nil
}

// gone checks that an object no longer exists.
func (c *Cluster) gone(kind string, object client.Object) ready.Check {
	return ready.Check{Run: func(ctx context.Context) error {
		if err := c.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return ignoreAbsent(err)
		}
		return fmt.Errorf("%s %s is still being deleted", kind, strings.TrimPrefix(client.ObjectKeyFromObject(object).String(), "/"))
	}}
}

func ignoreAbsent(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
