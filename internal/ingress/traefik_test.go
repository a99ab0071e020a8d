package ingress

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/kube/pki"
)

func ingressOf(name string, class *string, hosts ...string) *networkingv1.Ingress {
	ingress := &networkingv1.Ingress{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}}
	ingress.Spec.IngressClassName = class
	for _, host := range hosts {
		ingress.Spec.Rules = append(ingress.Spec.Rules, networkingv1.IngressRule{Host: host})
	}
	return ingress
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// configFor returns what Traefik is told of ingresses, and the names in its certificate.
func configFor(t *testing.T, ingresses ...client.Object) (config dynamicConfig, names []string) {
	t.Helper()
	stored, err := pki.NewAuthority(Domain, time.Now())
	must(t, err)
	r := &hostsReconciler{client: fake.NewClientBuilder().WithObjects(ingresses...).Build(), file: filepath.Join(t.TempDir(), "hosts.yaml")}
	r.authority, err = pki.ParseAuthority(stored)
	must(t, err)
	_, err = r.Reconcile(t.Context(), reconcile.Request{})
	must(t, err)

	data, err := os.ReadFile(r.file)
	must(t, err)
	must(t, yaml.UnmarshalStrict(data, &config))
	chain, err := cert.ParseCertsPEM([]byte(config.TLS.Stores["default"].Default.Certificate))
	must(t, err)
	return config, chain[0].DNSNames
}

func TestEachServedHostHasANameInTheCertificate(t *testing.T) {
	config, names := configFor(t,
		ingressOf("a", nil, "shop.localhost", "", "*.apps.localhost", "*.example.com"),
		ingressOf("b", new(Class), "shop.example.com", "shop"),
		ingressOf("c", new("nginx"), "other.localhost"))

	if want := []string{"localhost", "*.apps.localhost", "shop.example.com.localhost", "shop.localhost"}; !slices.Equal(names, want) {
		t.Errorf("got the names %v, want %v", names, want)
	}
	// The alias of "shop" would hide the Ingress that has that name as its host.
	if got := slices.Collect(maps.Keys(config.HTTP.Routers)); !slices.Equal(got, []string{"shop.example.com.localhost"}) {
		t.Errorf("got the aliases %v", got)
	}
	if got := config.HTTP.Middlewares["shop.example.com.localhost"].Headers.Request["Host"]; got != "shop.example.com" {
		t.Errorf("the alias leads to %q", got)
	}
}

func TestWithoutIngressesThereIsACertificateAndNoEmptySection(t *testing.T) {
	if config, names := configFor(t); config.HTTP != nil || !slices.Equal(names, []string{"localhost"}) {
		t.Errorf("got %+v and the names %v", config.HTTP, names)
	}
}
