//go:build e2e

package e2e

import (
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestTheCatalogStandsWithoutTheBroker(t *testing.T) {
	c := harness.Own(t)
	c.Tsbup(t, "start", "--disable", "template-service-broker")

	t.Run("it is served and empty", func(t *testing.T) {
		expect(t, c.Kubectl(t, "get", "clusterservicebrokers,clusterserviceclasses", "-o", "name"), "")
		expect(t, c.Kubectl(t, "get", "namespace", "template-service-broker", "--ignore-not-found"), "")
		expect(t, releases(t, c), []release{{"service-catalog", "1", "deployed"}})
	})

	t.Run("an instance applied before its broker turns ready by itself", func(t *testing.T) {
		c.Tsbup(t, "pull")
		c.Tsbup(t, "load", postgresImage)
		c.Kubectl(t, "apply", "-f", harness.Path("e2e", "testdata", "postgresql.yaml"))
		c.Kubectl(t, "wait", "--for=condition=Ready=False", "serviceinstance/applied", "--timeout=3m")
		c.Tsbup(t, "enable", "starter-templates")
		c.Kubectl(t, "wait", "--for=condition=Ready", "serviceinstance/applied", "servicebinding/applied", "--timeout=3m")
	})

	t.Run("each API version can have its own Service", func(t *testing.T) {
		c.Kubectl(t, "apply", "-f", harness.Path("e2e", "testdata", "second-service.yaml"))
		c.Tsbup(t, "start", "--set", "service-catalog.apiServices.versions.v1alpha1.service.name=catalog-names")
		for version, service := range map[string]string{"v1alpha1": "catalog-names", "v1beta1": "catalog-apiserver"} {
			expect(t, c.Kubectl(t, "get", "apiservice", version+".servicecatalog.k8s.io", "-o",
				`jsonpath={.spec.service.name} {.status.conditions[?(@.type=="Available")].status}`), service+" True")
		}
		expect(t, c.Kubectl(t, "get", "servicename/postgresql", "serviceinstance/applied", "-o", "jsonpath={.items[*].apiVersion}"),
			"servicecatalog.k8s.io/v1alpha1 servicecatalog.k8s.io/v1beta1")
	})
}
