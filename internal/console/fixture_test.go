//go:build integration

package console

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/browser"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

var env *testenv.Env

func TestMain(m *testing.M) {
	testenv.Main(m, func(ctx context.Context, e *testenv.Env) error {
		env = e
		catalog, err := env.StartCatalog(ctx)
		if err == nil {
			go func() { _ = (&controller.Options{}).Run(ctx, catalog.ControllerConfig) }() // If it fails, so does every test.
		}
		return err
	})
}

// fixture is a namespace with a broker of its own, which offers testdata/catalog.yaml there.
type fixture struct {
	*services.Client

	t       *testing.T
	broker  *osbtest.Broker
	catalog osb.Catalog
	// down cuts the console off from the cluster.
	down atomic.Bool
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, Client: &services.Client{Kube: env.Client, Namespace: env.Namespace(t), Scope: services.NamespaceScope}}
	data, err := os.ReadFile("testdata/catalog.yaml")
	f.must(errors.Join(err, yaml.Unmarshal(data, &f.catalog)))
	f.broker = osbtest.New(t, f.catalog.Services...)
	_, err = f.Register(t.Context(), services.Registration{Name: "fake", URL: f.broker.URL})
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) provision(order services.Order) {
	f.t.Helper()
	_, err := f.Provision(f.t.Context(), order)
	f.must(err)
}

// parameters returns those of an instance, as JSON.
func (f *fixture) parameters(name string) string {
	f.t.Helper()
	revealing := *f.Client
	revealing.ShowSecrets = true
	instance, err := revealing.Instance(f.t.Context(), name)
	f.must(err)
	return services.Text(instance.Parameters)
}

func (f *fixture) wantInstances(want int) {
	f.t.Helper()
	if instances, err := f.Instances(f.t.Context()); err != nil || len(instances) != want {
		f.t.Fatalf("namespace %s has the instances %+v (%v), want %d", f.Namespace, instances, err, want)
	}
}

// open starts a console in the namespace, and a browser on one of its views.
func (f *fixture) open(view string) browser.Page {
	f.t.Helper()
	return f.openAs(env.Config, view)
}

func (f *fixture) openAs(user *rest.Config, view string) browser.Page {
	f.t.Helper()
	return browser.Open(f.t, f.serve(user).URL()+"#/"+view)
}

func (f *fixture) serve(user *rest.Config) *Server {
	f.t.Helper()
	config := rest.CopyConfig(user)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return switched{next, &f.down} })
	connection := Connection{Client: &services.Client{Kube: testenv.ClientFor(f.t, config), Namespace: f.Namespace}, Config: config, Context: "testenv"}
	listener, err := forward.Listen(0)
	f.must(err)
	s, err := New(listener, Options{Connect: func() (Connection, error) { return connection, nil }})
	f.must(err)
	// It outlasts the browser, which would log its going.
	ctx, stop := context.WithCancel(context.Background())
	f.t.Cleanup(stop)
	go func() { _ = s.Serve(ctx) }() // If it fails, there is no page.
	return s
}

type switched struct {
	next http.RoundTripper
	off  *atomic.Bool
}

func (s switched) RoundTrip(r *http.Request) (*http.Response, error) {
	if s.off.Load() {
		return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
	}
	return s.next.RoundTrip(r)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
