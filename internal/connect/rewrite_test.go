package connect

import (
	"net/url"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/connect/forward"
)

func testService(namespace, name, ip string, ports ...int32) corev1.Service {
	s := corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": name}, ClusterIPs: []string{ip}},
	}
	for _, port := range ports {
		s.Spec.Ports = append(s.Spec.Ports, corev1.ServicePort{Port: port, Protocol: corev1.ProtocolTCP})
	}
	return s
}

func testResolver() *resolver {
	ingress := networkingv1.Ingress{Spec: networkingv1.IngressSpec{Rules: []networkingv1.IngressRule{{
		Host: "ci-shop.apps.test",
		IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{{
			Path:    "/jobs",
			Backend: networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: "ci", Port: networkingv1.ServiceBackendPort{Number: 7000}}},
		}}}},
	}}}}
	return newResolver("shop", []corev1.Service{
		testService("shop", "db", "10.96.0.5", 5432),
		testService("shop", "replica", "fd00::6", 5432),
		testService("shop", "redis", "None", 6379),
		testService("shop", "web", "10.96.0.8", 9100, 80, 443),
		testService("shop", "ci", "10.96.0.9", 7000),
		testService("broker", "queue", "10.96.0.7", 5672, 8080),
	}, []networkingv1.Ingress{ingress})
}

// testPort forwards port N from 20000+N, and the replica's from 30000+N.
func testPort(target forward.Target) int {
	if target.Service == "replica" {
		return 30000 + int(target.Port)
	}
	return 20000 + int(target.Port)
}

func TestAddressesAreRewrittenInEverySyntax(t *testing.T) {
	for value, want := range map[string]string{
		"postgresql://u:p@db.shop.svc:5432/shop?sslmode=disable": "postgresql://u:p@127.0.0.1:25432/shop?sslmode=disable",
		"postgres://10.96.0.5:5432":                              "postgres://127.0.0.1:25432",
		"postgres://[fd00::6]:5432/x":                            "postgres://127.0.0.1:35432/x",
		"postgres://db:5432@db/db":                               "postgres://db:5432@127.0.0.1:25432/db",
		"redis://:redis@redis:6379/0":                            "redis://:redis@127.0.0.1:26379/0",
		"redis://redis-0.redis.shop.svc.cluster.local.":          "redis://127.0.0.1:26379",
		"jdbc:postgresql://db.shop:5432/db?user=db":              "jdbc:postgresql://127.0.0.1:25432/db?user=db",
		"postgresql://db,replica/x":                              "postgresql://127.0.0.1:25432,127.0.0.1:35432/x",
		"db:5432,replica:5432":                                   "127.0.0.1:25432,127.0.0.1:35432",
		"db:5432@tcp(db:5432)/db":                                "db:5432@tcp(127.0.0.1:25432)/db",
		"host=db port=5432 dbname=db password=db.shop":           "host=127.0.0.1 port=25432 dbname=db password=db.shop",
		"Server=db;Port=5432;Database=db":                        "Server=127.0.0.1;Port=25432;Database=db",
		`{"host": "db", "port": 5432, "name": "db"}`:             `{"host": "127.0.0.1", "port": 25432, "name": "db"}`,
		"amqp://queue.broker.svc.cluster.local:5672":             "amqp://127.0.0.1:25672",
		"http://web/health":                                      "http://127.0.0.1:20080/health",
		"https://ci-shop.apps.test/jobs":                         "http://127.0.0.1:27000/jobs",
	} {
		got := rewriter{testResolver(), testPort}.rewrite(map[string]string{"uri": value})
		if got["uri"] != want {
			t.Errorf("%s\n got %s\nwant %s", value, got["uri"], want)
		}
	}
}

func TestEachPodThatIsNamedHasAForwardOfItsOwn(t *testing.T) {
	for hosts, want := range map[string][]string{
		"redis-0.redis.shop.svc:6379,redis-1.redis.shop.svc.cluster.local:6379": {"redis-0.redis.shop:6379", "redis-1.redis.shop:6379"},
		"redis-1.redis:6379,redis-2.redis.shop:6379,redis:6379":                 {"redis-1.redis.shop:6379", "redis-2.redis.shop:6379", "redis.shop:6379"},
		"http://www.web:80": nil,
	} {
		var got []string
		rewriter{testResolver(), func(target forward.Target) int {
			got = append(got, target.String())
			return 0
		}}.rewrite(map[string]string{"hosts": hosts})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", hosts, diff)
		}
	}
}

func TestWhatIsNoAddressInTheClusterStays(t *testing.T) {
	credentials := map[string]string{
		"database": "db", "type": "redis", "password": "db:5432", "host": "db.example.com", "port": "5432",
		"uri": "postgres://db.example.com:5432/db", "neighbour": "10.96.0.55:5432", "elsewhere": "amqp://queue:5672",
	}
	if diff := cmp.Diff(credentials, rewriter{testResolver(), testPort}.rewrite(credentials)); diff != "" {
		t.Error(diff)
	}
}

func TestAPortFollowsItsHost(t *testing.T) {
	type keys = map[string]string
	for name, test := range map[string]struct{ credentials, want keys }{
		"bare name":    {keys{"host": "db", "port": "5432"}, keys{"host": "127.0.0.1", "port": "25432"}},
		"missing port": {keys{"hostname": "db.shop.svc"}, keys{"hostname": "127.0.0.1", "port": "25432"}},
		"only a URI":   {keys{"uri": "redis://redis", "port": "6379"}, keys{"uri": "redis://127.0.0.1:26379", "port": "26379"}},
		"two ports": {
			keys{"host": "queue.broker", "port": "5672", "adminPort": "8080"},
			keys{"host": "127.0.0.1", "port": "25672", "adminPort": "28080"},
		},
		"two hosts": {
			keys{"host": "db", "port": "5432", "read-host": "replica", "read-port": "5432"},
			keys{"host": "127.0.0.1", "port": "25432", "read-host": "127.0.0.1", "read-port": "35432"},
		},
	} {
		if diff := cmp.Diff(test.want, rewriter{testResolver(), testPort}.rewrite(test.credentials)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func FuzzRewritingLeavesAPasswordAlone(f *testing.F) {
	f.Add("postgresql://app:db@db.shop.svc:5432/db")
	f.Add(`{"host": "[fd00::6]", "port": 5432} https://ci-shop.apps.test/jobs`)
	f.Fuzz(func(t *testing.T, text string) {
		uri := "amqp://u:" + url.QueryEscape(text) + "@"
		got := rewriter{testResolver(), testPort}.rewrite(map[string]string{"password": text, "uri": uri + "queue.broker:5672", "host": text, "port": text, "other": text})
		if want := uri + "127.0.0.1:25672"; got["password"] != text || got["uri"] != want {
			t.Errorf("got %q and %q, want %q and %q", got["password"], got["uri"], text, want)
		}
	})
}
