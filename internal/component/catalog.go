package component

import (
	"cmp"
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/aggregation"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// Catalog is the name of the Service Catalog.
const Catalog = "service-catalog"

// DataFolder is where the catalog stores on a node that tsbup made, as DataOwner.
const (
	DataFolder = "/var/lib/tsbup-catalog"
	DataOwner  = 65532
)

const (
	catalogServer     = "catalog-apiserver"
	catalogController = "catalog-controller"
)

func catalog() Component {
	return Component{
		Name: Catalog, Default: true, Servers: []string{"apiserver", "controller"},
		values: catalogValues, service: catalogServer, apiServices: aggregation.Names(),
		running: func(c *Cluster) []ready.Check { return []ready.Check{c.Workloads.Deployment(Catalog, catalogServer)} },
		postRegister: func(ctx context.Context, c *Cluster, _ Settings, r steps.Reporter) error {
			return c.Await(ctx, r, c.acceptsOrders())
		},
		usable: func(c *Cluster) []ready.Check {
			return append(c.catalogServed(), c.Workloads.Deployment(Catalog, catalogController))
		},
		dependents: (*Cluster).allInstances,
	}
}

type storageValues struct {
	HostPath string `json:"hostPath"`
	Fsync    bool   `json:"fsync"`
}

func catalogValues(s Settings) any {
	v := struct {
		podValues
		APIServices switchValues   `json:"apiServices"`
		Storage     *storageValues `json:"storage,omitempty"`
	}{podValues: commonValues(s)}
	if s.ControlPlane != "" {
		v.Storage = &storageValues{HostPath: DataFolder, Fsync: !s.Ephemeral}
		v.NodeSelector = map[string]string{"kubernetes.io/hostname": s.ControlPlane}
	}
	return v
}

func (c *Cluster) catalogDown(ctx context.Context) error {
	return ready.Once(ctx, append(c.registered(catalog()), c.catalogServed()...)...)
}

func (c *Cluster) catalogServed() []ready.Check {
	return []ready.Check{
		c.serves(v1beta1.GroupVersion, "serviceinstances"),
		c.serves(v1alpha1.GroupVersion, "servicenames"),
		{Run: func(ctx context.Context) error {
			return c.Client.List(ctx, &v1beta1.ClusterServiceClassList{}, client.Limit(1))
		}},
	}
}

// acceptsOrders tries a provision as a dry run. A refusal on its merits, as by an administrator's policy, is an answer too.
func (c *Cluster) acceptsOrders() ready.Check {
	return ready.Check{Run: func(ctx context.Context) error {
		instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: Catalog, GenerateName: "dry-run-"}}
		instance.Spec.ClusterServiceClassExternalName = "dry-run"
		err := c.Client.Create(ctx, instance, client.DryRunAll)
		if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) && !strings.Contains(err.Error(), "not yet ready") {
			return nil
		}
		return err
	}}
}

func (c *Cluster) allInstances(ctx context.Context) (dependents, error) {
	var instances v1beta1.ServiceInstanceList
	var bindings v1beta1.ServiceBindingList
	err := cmp.Or(c.Client.List(ctx, &instances), c.Client.List(ctx, &bindings))
	return dependents{instances.Items, bindings.Items}, err
}
