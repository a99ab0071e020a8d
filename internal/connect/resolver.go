package connect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/connect/ports"
)

// resolver tells which Service a host stands for, as seen from one namespace.
type resolver struct {
	namespace string
	services  []*service
	routes    []route
	// open are the ports that are kept open on this machine.
	open []ports.Port
}

// service is a Service that can be forwarded to: it selects pods, and has TCP ports.
type service struct {
	name, namespace string
	addresses       []string
	ports           []corev1.ServicePort
	// pod is set where a host name picks one of its pods.
	pod string
}

// route is a rule of an Ingress, which is also what an OpenShift Route becomes.
type route struct {
	host, path string
	service    *service
	port       corev1.ServicePort
	// served is set when an ingress controller has given it an address.
	served bool
}

func readResolver(ctx context.Context, c client.Reader, namespace string) (*resolver, error) {
	// A broker may run its services in a namespace of its own.
	var services corev1.ServiceList
	err := c.List(ctx, &services)
	if apierrors.IsForbidden(err) {
		err = c.List(ctx, &services, client.InNamespace(namespace))
	}
	if err != nil {
		return nil, fmt.Errorf("list Services: %w", err)
	}
	var ingresses networkingv1.IngressList
	if err := c.List(ctx, &ingresses, client.InNamespace(namespace)); err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("list Ingresses: %w", err)
	}
	return newResolver(namespace, services.Items, ingresses.Items), nil
}

func newResolver(namespace string, services []corev1.Service, ingresses []networkingv1.Ingress) *resolver {
	d := &resolver{namespace: namespace}
	for _, s := range services {
		if port, ok := ports.FromService(&s); ok {
			d.open = append(d.open, port)
			continue
		}
		tcp := slices.DeleteFunc(s.Spec.Ports, func(p corev1.ServicePort) bool { return p.Protocol != corev1.ProtocolTCP })
		if len(s.Spec.Selector) > 0 && len(tcp) > 0 {
			addresses := slices.DeleteFunc(s.Spec.ClusterIPs, func(ip string) bool { return ip == corev1.ClusterIPNone })
			d.services = append(d.services, &service{name: s.Name, namespace: s.Namespace, addresses: addresses, ports: tcp})
		}
	}
	for _, ingress := range ingresses {
		served := len(ingress.Status.LoadBalancer.Ingress) > 0
		if backend := ingress.Spec.DefaultBackend; backend != nil {
			d.addRoute(route{served: served}, backend.Service)
		}
		for _, rule := range ingress.Spec.Rules {
			if rule.HTTP == nil {
				continue
			}
			for _, path := range rule.HTTP.Paths {
				d.addRoute(route{host: rule.Host, path: path.Path, served: served}, path.Backend.Service)
			}
		}
	}
	return d
}

func (d *resolver) addRoute(r route, backend *networkingv1.IngressServiceBackend) {
	if backend == nil {
		return
	}
	if r.service = d.named(backend.Name, d.namespace); r.service == nil {
		return
	}
	for _, r.port = range r.service.ports {
		if r.port.Port == backend.Port.Number || backend.Port.Name != "" && r.port.Name == backend.Port.Name {
			d.routes = append(d.routes, r)
		}
	}
}

// lookup resolves host as the cluster's DNS would, or by its cluster IP. It returns nil for any other host.
func (d *resolver) lookup(host string) *service {
	for _, s := range d.services {
		if slices.Contains(s.addresses, strings.Trim(host, "[]")) {
			return s
		}
	}
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(host, ".")), ".")
	if s := d.lookupService(labels); s != nil || len(labels) == 1 {
		return s
	}
	// Pods have names under a headless Service. Only "svc" tells any other from a host outside.
	s := d.lookupService(labels[1:])
	if s == nil || len(s.addresses) > 0 && len(labels) < 4 {
		return nil
	}
	onePod := *s
	onePod.pod = labels[0]
	return &onePod
}

// lookupService resolves the labels of SERVICE[.NAMESPACE[.svc[.DOMAIN]]].
func (d *resolver) lookupService(labels []string) *service {
	switch {
	case len(labels) == 1:
		return d.named(labels[0], d.namespace)
	case len(labels) == 2 || labels[2] == "svc":
		return d.named(labels[0], labels[1])
	}
	return nil
}

func (d *resolver) named(name, namespace string) *service {
	for _, s := range d.services {
		if s.name == name && s.namespace == namespace {
			return s
		}
	}
	return nil
}

// targetsOf returns the ports that credentials lead to.
func (d *resolver) targetsOf(credentials map[string]string) []forward.Target {
	var targets []forward.Target
	rewriter{d, func(target forward.Target) int {
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
		return 0
	}}.rewrite(credentials)
	return targets
}

// openPort returns the port of [loopback] that is kept open to target and answers now, or 0.
func (d *resolver) openPort(ctx context.Context, target forward.Target) int {
	for _, port := range d.open {
		onLoopback := strings.HasPrefix(port.DialAddress(), loopback+":")
		if port.Target == target && port.Protocol == corev1.ProtocolTCP && port.Message == "" && onLoopback && port.Answers(ctx) {
			return port.HostPort
		}
	}
	return 0
}

// unservedRoute returns the route for host, if only a forward can make that host work.
func (d *resolver) unservedRoute(host string) (route, bool) {
	for _, r := range d.routes {
		if r.host == host && !r.served {
			return r, true
		}
	}
	return route{}, false
}

func (s *service) has(port int32) bool {
	return slices.ContainsFunc(s.ports, func(p corev1.ServicePort) bool { return p.Port == port })
}

// portFor returns the port that stands for one that a credential names: itself, or
// the one in front of it if that is the pods' port, as it is with a headless Service.
func (s *service) portFor(port int32) (int32, bool) {
	if s.has(port) {
		return port, true
	}
	for _, p := range s.ports {
		if port != 0 && p.TargetPort.IntVal == port {
			return p.Port, true
		}
	}
	return 0, false
}

func (s *service) target(port int32) forward.Target {
	return forward.Target{Namespace: s.namespace, Service: s.name, Port: port, Pod: s.pod}
}
