package component

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/connect/ports"
)

func TestOnlyAChosenPortIsInsistedOn(t *testing.T) {
	wanted, err := ingressController().Ports(Settings{Set: []string{"ingress.hostPorts.http=80"}})
	if err != nil {
		t.Fatal(err)
	}
	if http, https := wanted[0], wanted[1]; http.HostPort != 80 || http.Auto || https.HostPort != 9443 || !https.Auto {
		t.Errorf("got %#v", wanted)
	}
	if got := siteURL("shop.localhost", wanted[0]) + " " + siteURL("shop.localhost", wanted[1]); got != "http://shop.localhost https://shop.localhost:9443" {
		t.Errorf("got %s", got)
	}
}

func TestALoadBalancersPortsAreOpenedUnlessTheyAreAnothers(t *testing.T) {
	balancer := func(name string, edit func(*corev1.Service)) *corev1.Service {
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Spec: corev1.ServiceSpec{
			Type: corev1.ServiceTypeLoadBalancer, Selector: map[string]string{"app": name},
			Ports: []corev1.ServicePort{{Port: 5432, Protocol: corev1.ProtocolTCP}},
		}}
		edit(service)
		return service
	}
	projects, err := json.Marshal(ports.Port{Target: forward.Target{Service: "db", Port: 5432}, Protocol: corev1.ProtocolTCP, Owner: "project"})
	if err != nil {
		t.Fatal(err)
	}
	c := clusterWith(
		balancer("web", func(*corev1.Service) {}),
		balancer("classed", func(s *corev1.Service) { s.Spec.LoadBalancerClass = new("example.com/theirs") }),
		balancer("podless", func(s *corev1.Service) { s.Spec.Selector = nil }),
		balancer("db", func(*corev1.Service) {}),
		balancer("record-of-db", func(s *corev1.Service) {
			s.Spec.Type = corev1.ServiceTypeNodePort
			s.Labels, s.Annotations = map[string]string{"tsbup.dev/port": "true"}, map[string]string{"tsbup.dev/port": string(projects)}
		}))

	for set, want := range map[string][]string{"ingress.loadBalancers=true": {"web 5432"}, "ingress.loadBalancers=false": nil} {
		wanted, err := c.GuestPorts(t.Context(), ingressController(), Settings{Set: []string{set}})
		var got []string
		for _, port := range wanted {
			got = append(got, fmt.Sprint(port.Service, " ", port.HostPort))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", set, got, err)
		}
	}
}
