package component

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// register comes only once the server is ready: an APIService without one breaks discovery for the whole cluster.
func (c *Cluster) register(ctx context.Context, component Component, s Settings) error {
	if component.apiServices == nil {
		return nil
	}
	data, err := c.certificate(ctx, component)
	if err != nil {
		return err
	}
	objects, err := component.renderAPIServices(s, data[pki.CAKey])
	if err != nil {
		return err
	}
	return c.applyAll(ctx, objects)
}

func (c *Cluster) unregister(ctx context.Context, component Component) error {
	for _, name := range component.apiServices {
		if err := c.delete(ctx, &apiregistrationv1.APIService{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
			return err
		}
	}
	return nil
}

// registered checks that each of a component's APIServices is available.
func (c *Cluster) registered(component Component) []ready.Check {
	var checks []ready.Check
	for _, name := range component.apiServices {
		checks = append(checks, c.available(name))
	}
	return checks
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

// blameAPIService adds to why a component is not running the symptom that users meet, in every kubectl command.
func (c *Cluster) blameAPIService(ctx context.Context, component Component, err error) error {
	for _, name := range component.apiServices {
		if c.Client.Get(ctx, client.ObjectKey{Name: name}, &apiregistrationv1.APIService{}) == nil {
			return fmt.Errorf("APIService %s is unavailable: %w", name, err)
		}
	}
	return err
}

func apiServiceValues(ca []byte) []string {
	return []string{"apiServices.create=true", "apiServices.caBundle=" + base64.StdEncoding.EncodeToString(ca)}
}

func (c Component) renderAPIServices(s Settings, ca []byte) ([]*unstructured.Unstructured, error) {
	release, err := c.release(s, apiServiceValues(ca)...)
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
func (c Component) withAPIServiceHosts(hosts []string, s Settings) ([]string, error) {
	objects, err := c.renderAPIServices(s, []byte("not issued yet"))
	for _, object := range objects {
		name, _, _ := unstructured.NestedString(object.Object, "spec", "service", "name")
		namespace, _, _ := unstructured.NestedString(object.Object, "spec", "service", "namespace")
		if more := serviceHosts(name, namespace); !slices.Contains(hosts, more[0]) {
			hosts = append(hosts, more...)
		}
	}
	return hosts, err
}
