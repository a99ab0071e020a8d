package testenv

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/apiserver"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/etcd"
)

const catalogChart = "service-catalog"

// Catalog is the catalog's API server, running behind the cluster's aggregator.
type Catalog struct {
	// ControllerConfig is the credentials of the controller's service account.
	ControllerConfig *rest.Config
	// Options are those of the server, for tests that call it directly or start a second one.
	Options apiserver.Options

	env     *Env
	account *rest.Config
	// lifetime outlasts the test that restarts the server.
	lifetime context.Context
	stop     func()
}

// StartCatalog installs the chart service-catalog and runs its API server, but
// not its controller, until ctx ends. It returns once clients can use the API.
func (e *Env) StartCatalog(ctx context.Context) (*Catalog, error) {
	if err := e.Install(ctx, catalogChart, "apiServices.create=false"); err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	c := &Catalog{env: e, lifetime: ctx, Options: apiserver.Options{
		Address:        "127.0.0.1:" + strconv.Itoa(port),
		TLSDir:         e.path("catalog"),
		ControllerUser: "system:serviceaccount:service-catalog:catalog-controller",
		Embedded:       etcd.Config{DataDir: e.path("catalog")},
		EtcdPrefix:     "/service-catalog",
	}}
	if err := e.ServingCertificate(c.Options.TLSDir, "catalog-apiserver.service-catalog.svc"); err != nil {
		return nil, err
	}
	if c.account, err = e.Pod(ctx, catalogChart, "catalog-apiserver"); err != nil {
		return nil, err
	}
	if c.ControllerConfig, err = e.Pod(ctx, catalogChart, "catalog-controller"); err != nil {
		return nil, err
	}
	e.cleanups = append(e.cleanups, func() { c.stop() })
	if c.stop, err = c.Serve(ctx, c.Options); err != nil {
		return nil, err
	}
	if err := c.register(ctx, port); err != nil {
		return nil, err
	}
	return c, Await(ctx, c.aggregated)
}

// Restart stops the server and starts it again on the same data.
func (c *Catalog) Restart(ctx context.Context) (err error) {
	c.stop()
	if c.stop, err = c.Serve(c.lifetime, c.Options); err != nil {
		return err
	}
	return Await(ctx, c.aggregated)
}

// Serve runs an API server as the chart's service account, and returns once it
// is ready. Even after an error, stop ends the server and waits for that.
func (c *Catalog) Serve(ctx context.Context, options apiserver.Options) (stop func(), err error) {
	running, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		cancel(options.Run(running, c.account))
	}()
	stop = func() {
		cancel(nil)
		<-done
	}
	direct := rest.AnonymousClientConfig(c.env.Config)
	direct.Host = "https://" + options.Address
	return stop, awaitReady(running, direct)
}

// register applies the chart's APIServices, pointed at loopback by a Service of the type ExternalName.
func (c *Catalog) register(ctx context.Context, port int) error {
	if err := c.env.Client.Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: catalogChart, Name: "catalog-apiserver"},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost"},
	}); err != nil {
		return err
	}
	objects, err := Render(ctx, catalogChart, "certificates.create=false", "apiServices.caBundle="+base64.StdEncoding.EncodeToString(c.env.CABundle()))
	if err != nil {
		return err
	}
	services := ofKind(objects, "APIService")
	for _, service := range services {
		if err := unstructured.SetNestedField(service.Object, int64(port), "spec", "service", "port"); err != nil {
			return err
		}
	}
	return c.env.apply(ctx, "", services)
}

// aggregated fails until both versions can be discovered and listed through the cluster.
func (c *Catalog) aggregated(ctx context.Context) error {
	cluster, err := discovery.NewDiscoveryClientForConfig(c.env.Config)
	if err != nil {
		return err
	}
	groups, _, err := cluster.ServerGroupsAndResources()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(groups, func(g *metav1.APIGroup) bool { return g.Name == v1beta1.GroupName && len(g.Versions) == 2 }) {
		return fmt.Errorf("discovery lacks a version of %s", v1beta1.GroupName)
	}
	return errors.Join(c.env.Client.List(ctx, &v1beta1.ClusterServiceBrokerList{}), c.env.Client.List(ctx, &v1alpha1.ServiceNameList{}))
}
