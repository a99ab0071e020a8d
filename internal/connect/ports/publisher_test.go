package ports

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/tsbup/tsbup/internal/connect/forward"
)

type fakeProxy struct {
	ports   []Port
	stopped bool
}

func (p *fakeProxy) Ports(context.Context) ([]Port, bool, error) {
	return append([]Port(nil), p.ports...), !p.stopped, nil
}

func (p *fakeProxy) Serve(_ context.Context, ports []Port) error {
	p.ports, p.stopped = ports, false
	return nil
}

type fixture struct {
	*testing.T
	*Publisher
	proxy    *fakeProxy
	warnings []string
}

// newFixture returns a cluster with the Services db and cache, each with port 1.
func newFixture(t *testing.T) *fixture {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	cluster := fake.NewClientBuilder()
	for _, name := range []string{"db", "cache"} {
		cluster.WithObjects(&corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
			Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": name}, Ports: []corev1.ServicePort{{Port: 1, Protocol: corev1.ProtocolTCP}}},
		})
	}
	f := &fixture{T: t, proxy: &fakeProxy{}}
	f.Publisher = &Publisher{Cluster: t.Name(), Proxy: f.proxy, Client: cluster.Build(), Warn: func(message string) { f.warnings = append(f.warnings, message) }}
	return f
}

func to(service string, hostPort int) Port {
	return Port{Target: forward.Target{Namespace: "shop", Service: service, Port: 1}, HostPort: hostPort, Instance: service, InstanceNamespace: "shop"}
}

// listen takes a port of loopback, or any with 0.
func listen(t *testing.T, port int) (number int, release func()) {
	t.Helper()
	listener, err := forward.Listen(port)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().(*net.TCPAddr).Port, func() { listener.Close() }
}

func twoFreePorts(t *testing.T) (a, b int) {
	a, releaseA := listen(t, 0)
	b, releaseB := listen(t, 0)
	releaseA()
	releaseB()
	return a, b
}

func (f *fixture) set(owner string, wanted ...Port) []Port {
	f.Helper()
	ports, err := f.Set(f.Context(), owner, wanted...)
	if err != nil {
		f.Fatal(err)
	}
	return ports
}

// expectOpen checks both the proxy and the cluster's records.
func (f *fixture) expectOpen(want map[string]int) {
	f.Helper()
	recorded, err := List(f.Context(), f.Client)
	if err != nil {
		f.Fatal(err)
	}
	for where, ports := range map[string][]Port{"proxy": f.proxy.ports, "cluster": recorded} {
		got := map[string]int{}
		for _, port := range ports {
			if port.Message == "" && port.Address == Loopback {
				got[port.Service] += port.HostPort
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			f.Errorf("in the %s: %s", where, diff)
		}
	}
}

func TestPortsAreAddedTradedTakenOverAndRemoved(t *testing.T) {
	f := newFixture(t)
	a, b := twoFreePorts(t)
	f.set("project", to("db", a), to("cache", b))
	f.expectOpen(map[string]int{"db": a, "cache": b})

	listen(t, a) // As the proxy does.
	f.set("project", to("db", b), to("cache", a))
	f.expectOpen(map[string]int{"db": b, "cache": a})

	f.set("user", to("cache", a))
	f.set("project")
	f.expectOpen(map[string]int{"cache": a})

	if err := f.CloseInstance(t.Context(), "shop", "cache"); err != nil {
		t.Fatal(err)
	}
	f.expectOpen(map[string]int{})
}

func TestAPortThatCannotBeHadIsNamedAndNothingChanges(t *testing.T) {
	f := newFixture(t)
	a, b := twoFreePorts(t)
	taken, _ := listen(t, 0)
	f.set("user", to("db", a))
	everywhere := to("cache", a)
	everywhere.Address = "0.0.0.0"
	for want, wanted := range map[string][]Port{
		fmt.Sprintf("127.0.0.1:%d is taken", taken):                   {to("cache", taken)},
		fmt.Sprintf("0.0.0.0:%d already leads to service db", a):      {everywhere},
		fmt.Sprintf("127.0.0.1:%d already leads to service cache", b): {to("cache", b), to("db", b)},
	} {
		_, setErr := f.Set(t.Context(), "project", wanted...)
		for _, err := range []error{f.Check(t.Context(), "project", wanted...), setErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
	if _, err := f.Set(t.Context(), "project", to("cache", b), to("gone", 0)); err == nil {
		t.Error("a port was opened to no Service")
	}
	f.expectOpen(map[string]int{"db": a})
}

func TestAutoKeepsItsPortUntilThatIsTaken(t *testing.T) {
	f := newFixture(t)
	first := f.set("project", to("db", 0))[0].HostPort
	f.proxy.stopped = true
	_, release := listen(t, first)
	second := f.set("project", to("db", 0))[0].HostPort
	if second == first || len(f.warnings) != 1 {
		t.Errorf("from %d to %d, with warnings %q", first, second, f.warnings)
	}
	release()
	f.set("project", to("db", 0))
	f.expectOpen(map[string]int{"db": second})
}

func TestAnyPortIgnoresTheNumbersThatAreAskedFor(t *testing.T) {
	f := newFixture(t)
	f.AnyPort = true
	taken, _ := listen(t, 0)
	var got [2]int
	for i := range got {
		if err := f.Check(t.Context(), "project", to("db", taken)); err != nil {
			t.Error(err)
		}
		got[i] = f.set("project", to("db", taken))[0].HostPort
		f.AnyPort = false // As for a start by the command of a run.
	}
	if got[0] == taken || got[0] == 0 || got[1] != got[0] {
		t.Errorf("got %d", got)
	}
}

func TestAPortThatWasTakenDuringAStopStaysClosedUntilItIsFree(t *testing.T) {
	f := newFixture(t)
	a, b := twoFreePorts(t)
	f.set("user", to("db", a), to("cache", b))
	f.proxy.stopped = true
	_, release := listen(t, a)
	if _, err := f.Sync(t.Context()); err != nil || len(f.warnings) != 1 {
		t.Fatalf("got %v, with warnings %q", err, f.warnings)
	}
	f.expectOpen(map[string]int{"cache": b})

	release()
	if _, err := f.Sync(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.expectOpen(map[string]int{"db": a, "cache": b})
}

func TestAPortGoesWithItsService(t *testing.T) {
	f := newFixture(t)
	f.set("user", to("db", 0))
	if err := f.Client.Delete(t.Context(), &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db"}}); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Sync(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.expectOpen(map[string]int{})
}
