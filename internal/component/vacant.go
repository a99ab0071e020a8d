package component

import (
	"context"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
)

// CheckVacant refuses a cluster in which something else serves an API that s would.
func (c *Cluster) CheckVacant(ctx context.Context, s Settings) error {
	for _, component := range All() {
		if !s.Enabled(component.Name) {
			continue
		}
		if err := c.checkAPIs(ctx, component); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) checkAPIs(ctx context.Context, component Component) error {
	for _, name := range component.apiServices {
		if err := c.checkOwner(ctx, component, name, ""); err != nil {
			return err
		}
	}
	for _, crd := range component.crds {
		name, version, _ := strings.Cut(crd, "/")
		_, group, _ := strings.Cut(name, ".")
		if err := c.checkOwner(ctx, component, version+"."+group, name); err != nil {
			return err
		}
	}
	return nil
}

// checkOwner goes by the label of an APIService, or by that of crd if definitions serve the API.
func (c *Cluster) checkOwner(ctx context.Context, component Component, apiService, crd string) error {
	var service apiregistrationv1.APIService
	if err := c.Client.Get(ctx, client.ObjectKey{Name: apiService}, &service); err != nil {
		return client.IgnoreNotFound(err)
	}
	owner, server := client.Object(&service), "custom resource definitions"
	if target := service.Spec.Service; target != nil {
		server = "the Service " + target.Namespace + "/" + target.Name
	} else if crd != "" {
		owner = &apiextensionsv1.CustomResourceDefinition{}
		if err := c.Client.Get(ctx, client.ObjectKey{Name: crd}, owner); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if owner.GetLabels()[managerLabel] == manager {
		return nil
	}
	return failure.Hint(fmt.Errorf("the cluster already serves %s/%s, from %s, which tsbup did not install", service.Spec.Group, service.Spec.Version, server),
		"an API can have only one server: remove that one, or add --disable %s", component.Name)
}
