package ingress

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

func TestOnlyALoadBalancerThatIsNobodysGetsAnAddress(t *testing.T) {
	for name, edit := range map[string]func(*corev1.Service){
		"nobodys":   func(*corev1.Service) {},
		"node-port": func(s *corev1.Service) { s.Spec.Type = corev1.ServiceTypeNodePort },
		"classed":   func(s *corev1.Service) { s.Spec.LoadBalancerClass = new("example.com/theirs") },
		"addressed": func(s *corev1.Service) {
			s.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.1"}}
		},
	} {
		service := &corev1.Service{}
		service.Name, service.Spec.Type = name, corev1.ServiceTypeLoadBalancer
		edit(service)
		c := fake.NewClientBuilder().WithObjects(service).Build()
		_, err := loadBalancerReconciler{c}.Reconcile(t.Context(), service)
		must(t, err)
		must(t, c.Get(t.Context(), client.ObjectKeyFromObject(service), service))
		if given := len(service.Status.LoadBalancer.Ingress) > 0 && service.Status.LoadBalancer.Ingress[0].Hostname == Domain; given != (name == "nobodys") {
			t.Errorf("%s: got %+v", name, service.Status.LoadBalancer)
		}
	}
}
