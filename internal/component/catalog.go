package component

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/aggregation"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/kube/ready"
	"github.com/tsbup/tsbup/internal/steps"
)

// DataFolder is where the catalog stores on a node that tsbup made, as DataOwner.
const (
	DataFolder = "/var/lib/tsbup-catalog"
	DataOwner  = 65532
)

const (
	catalogServer     = "catalog-apiserver"
	catalogController = "catalog-controller"
)

type storageValues struct {
	HostPath string `json:"hostPath"`
	Fsync    bool   `json:"fsync"`
}

func catalogValues(s Settings) values {
	v := commonValues(s)
	v.APIServices = &switchValues{Create: false}
	if s.ControlPlane != "" {
		v.Storage = &storageValues{HostPath: DataFolder, Fsync: !s.Ephemeral}
		v.NodeSelector = map[string]string{"kubernetes.io/hostname": s.ControlPlane}
	}
	return v
}

func catalogRunning(c *Cluster) []ready.Check {
	server := c.Workloads.Deployment(Catalog, catalogServer)
	run := server.Run
	server.Run = func(ctx context.Context) error {
		err := run(ctx)
		if err == nil {
			return nil
		}
		// This is the symptom that users meet, in every kubectl command.
		var registered apiregistrationv1.APIService
		if c.Client.Get(ctx, client.ObjectKeyFromObject(aggregation.APIServices()[0]), &registered) == nil {
			return fmt.Errorf("APIService %s is unavailable: %w", registered.Name, err)
		}
		return err
	}
	return []ready.Check{server}
}

func catalogUsable(c *Cluster) []ready.Check {
	return append(c.catalogServed(), c.Workloads.Deployment(Catalog, catalogController))
}

func (c *Cluster) catalogServed() []ready.Check {
	var checks []ready.Check
	for _, service := range aggregation.APIServices() {
		checks = append(checks, c.available(service.Name))
	}
	return append(checks,
		c.serves(v1beta1.GroupVersion, "serviceinstances"),
		c.serves(v1alpha1.GroupVersion, "servicenames"),
		ready.Check{Run: func(ctx context.Context) error {
			return c.Client.List(ctx, &v1beta1.ClusterServiceClassList{}, client.Limit(1))
		}})
}

func (c *Cluster) available(name string) ready.Check {
	return ready.Check{Watch: []client.ObjectList{&apiregistrationv1.APIServiceList{}}, Run: func(ctx context.Context) error {
		var service apiregistrationv1.APIService
		if err := c.Client.Get(ctx, client.ObjectKey{Name: name}, &service); err != nil {
			return err
		}
		reason := "not checked yet"
		for _, condition := range service.Status.Conditions {
			if condition.Type == apiregistrationv1.Available && condition.Status == apiregistrationv1.ConditionTrue {
				return nil
			}
			reason = condition.Message
		}
		return fmt.Errorf("APIService %s is unavailable: %s", name, reason)
	}}
}

// acceptsOrders rehearses a provision. A refusal on its merits, as by an administrator's policy, is an answer too.
func (c *Cluster) acceptsOrders() ready.Check {
	return ready.Check{Run: func(ctx context.Context) error {
		instance := &v1beta1.ServiceInstance{ObjectMeta: metav1.ObjectMeta{Namespace: Catalog, GenerateName: "rehearsal-"}}
		instance.Spec.ClusterServiceClassExternalName = "rehearsal"
		err := c.Client.Create(ctx, instance, client.DryRunAll)
		if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) && !strings.Contains(err.Error(), "not yet ready") {
			return nil
		}
		return err
	}}
}

// registerCatalog comes only once the server is ready: an APIService without one breaks discovery for the whole cluster.
func registerCatalog(ctx context.Context, c *Cluster, s Settings, r steps.Reporter) error {
	data, err := c.certificate(ctx, named(Catalog))
	if err != nil {
		return err
	}
	objects, err := renderAPIServices(s, data[pki.CAKey])
	if err != nil {
		return err
	}
	if err := c.applyAll(ctx, objects); err != nil {
		return err
	}
	return c.Await(ctx, r, c.available(aggregation.APIServices()[0].Name), c.acceptsOrders())
}

func unregisterCatalog(ctx context.Context, c *Cluster, _ steps.Reporter) error {
	for _, service := range aggregation.APIServices() {
		if err := c.delete(ctx, service); err != nil {
			return err
		}
	}
	return nil
}

func apiServiceValues(ca []byte) []string {
	return []string{"apiServices.create=true", "apiServices.caBundle=" + base64.StdEncoding.EncodeToString(ca)}
}

func renderAPIServices(s Settings, ca []byte) ([]*unstructured.Unstructured, error) {
	release, err := named(Catalog).release(s, apiServiceValues(ca)...)
	if err != nil {
		return nil, err
	}
	manifests, err := release.Render("apiservices.yaml")
	if err != nil {
		return nil, err
	}
	return kube.Decode(manifests)
}

// withAPIServiceHosts adds the names of the other Services that the chart's values send a version to.
func withAPIServiceHosts(hosts []string, s Settings) ([]string, error) {
	objects, err := renderAPIServices(s, []byte("not issued yet"))
	for _, object := range objects {
		name, _, _ := unstructured.NestedString(object.Object, "spec", "service", "name")
		namespace, _, _ := unstructured.NestedString(object.Object, "spec", "service", "namespace")
		if more := serviceHosts(name, namespace); !slices.Contains(hosts, more[0]) {
			hosts = append(hosts, more...)
		}
	}
	return hosts, err
}
