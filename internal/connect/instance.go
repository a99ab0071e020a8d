package connect

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/connect/ports"
	"github.com/tsbup/tsbup/internal/failure"
)

// servicePort is a port that an instance serves.
type servicePort struct {
	forward.Target
	name     string
	protocol corev1.Protocol
	// main is set for the one that the credentials' port or uri leads to.
	main bool
}

// RequestedPorts returns the ports of this machine that are asked for an instance.
// They have no targets yet, which is enough for [ports.Publisher.Check].
func RequestedPorts(namespace, instance string, wanted config.Ports) ([]ports.Port, error) {
	requests, err := wanted.Parse()
	var requested []ports.Port
	for i, request := range requests {
		overridden := request.Key != "" && slices.ContainsFunc(requests[i+1:], func(later config.PortRequest) bool { return later.Key == request.Key })
		if request.None || overridden {
			continue
		}
		port := ports.Port{Address: request.Address, HostPort: request.HostPort, Instance: instance, InstanceNamespace: namespace}
		if strings.HasSuffix(request.Key, "/udp") {
			port.Protocol = corev1.ProtocolUDP
		}
		requested = append(requested, port)
	}
	return requested, err
}

// ResolvePorts returns the ports that are asked for an instance that is ready, each with its target.
func ResolvePorts(ctx context.Context, catalog *services.Client, instance string, wanted config.Ports) ([]ports.Port, error) {
	requests, err := wanted.Parse()
	if len(requests) == 0 {
		return nil, err
	}
	served, err := readServicePorts(ctx, catalog, instance)
	if err != nil {
		return nil, err
	}
	resolved, err := resolvePorts(served, requests)
	if err != nil {
		return nil, fmt.Errorf("open service %s: %w", instance, err)
	}
	for i := range resolved {
		resolved[i].Instance, resolved[i].InstanceNamespace = instance, catalog.Namespace
	}
	return resolved, nil
}

// readServicePorts returns the ports that an instance's credentials name, which
// works with any broker, and then the others of the Services that its template made.
func readServicePorts(ctx context.Context, catalog *services.Client, instance string) ([]servicePort, error) {
	served, err := readCredentialPorts(ctx, catalog, instance)
	if err != nil {
		return nil, err
	}
	parts, err := catalog.Parts(ctx, instance)
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		if part.Kind != "Service" {
			continue
		}
		var service corev1.Service
		if err := catalog.Kube.Get(ctx, client.ObjectKey{Namespace: catalog.Namespace, Name: part.Name}, &service); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read Service %s: %w", part.Name, err)
		}
		for _, port := range service.Spec.Ports {
			target := forward.Target{Namespace: service.Namespace, Service: service.Name, Port: port.Port}
			known := slices.ContainsFunc(served, func(p servicePort) bool { return p.Target == target && p.protocol == port.Protocol })
			if !known && len(service.Spec.Selector) > 0 && port.Protocol != corev1.ProtocolSCTP {
				served = append(served, servicePort{Target: target, name: port.Name, protocol: port.Protocol})
			}
		}
	}
	return served, nil
}

func readCredentialPorts(ctx context.Context, catalog *services.Client, instance string) ([]servicePort, error) {
	bindings, err := catalog.Bindings(ctx)
	i := slices.IndexFunc(bindings, func(b services.Binding) bool { return b.Instance == instance && b.Status.Ready })
	if i < 0 {
		return nil, err
	}
	credentials, err := catalog.Credentials(ctx, bindings[i].Name)
	if err != nil {
		return nil, err
	}
	resolver, err := readResolver(ctx, catalog.Kube, catalog.Namespace)
	if err != nil {
		return nil, err
	}
	usual := maps.Clone(credentials)
	maps.DeleteFunc(usual, func(key, _ string) bool {
		return !slices.Contains([]string{"host", "hostname", "port", "uri", "url"}, key)
	})
	main := resolver.targetsOf(usual)

	var served []servicePort
	for _, target := range resolver.targetsOf(credentials) {
		all := resolver.named(target.Service, target.Namespace).ports
		port := all[slices.IndexFunc(all, func(p corev1.ServicePort) bool { return p.Port == target.Port })]
		served = append(served, servicePort{target, port.Name, corev1.ProtocolTCP, len(main) > 0 && main[0] == target})
	}
	return served, nil
}

// resolvePorts lets a request with a key override the earlier ones for that port.
func resolvePorts(served []servicePort, requests []config.PortRequest) ([]ports.Port, error) {
	var resolved []ports.Port
	for _, request := range requests {
		meant, err := meantBy(request, served)
		if err != nil {
			return nil, err
		}
		for _, port := range meant {
			if request.Key != "" || request.None {
				resolved = slices.DeleteFunc(resolved, func(p ports.Port) bool { return p.Target == port.Target && p.Protocol == port.protocol })
			}
			if !request.None {
				resolved = append(resolved, ports.Port{Target: port.Target, Protocol: port.protocol, Address: request.Address, HostPort: request.HostPort})
			}
		}
	}
	return resolved, nil
}

// meantBy returns the ports that a request is for. Without a key, auto and none
// are for all, and a number is for the port of that number or else the main one.
func meantBy(request config.PortRequest, served []servicePort) ([]servicePort, error) {
	switch {
	case len(served) == 0 && !request.None:
		return nil, failure.Hint(failure.Usagef("no Service in the cluster is known to be its own"),
			"a service of another broker has to be bound, with credentials that name a Service")
	case request.Key == "" && (request.HostPort == 0 || len(served) == 1):
		return served, nil
	}
	tests := []func(servicePort) bool{func(p servicePort) bool { return p.hasKey(request.Key) }}
	if request.Key == "" {
		tests = []func(servicePort) bool{
			func(p servicePort) bool { return int(p.Port) == request.HostPort },
			func(p servicePort) bool { return p.main },
		}
	}
	for _, test := range tests {
		if i := slices.IndexFunc(served, test); i >= 0 {
			return served[i : i+1], nil
		}
	}

	var keys []string
	for _, port := range served {
		keys = append(keys, strings.TrimSuffix(fmt.Sprintf("%s (%s)", port.number(), port.name), " ()"))
	}
	err := failure.Usagef("it has no port %q, only: %s", request.Key, strings.Join(keys, ", "))
	if request.Key == "" {
		err = failure.Usagef("it has several ports: %s", strings.Join(keys, ", "))
	}
	return nil, failure.Hint(err, "say which is meant, as in port: {%[1]s: auto}, or --port %[1]s=auto", served[0].number())
}

func (p servicePort) number() string {
	if p.protocol == corev1.ProtocolUDP {
		return fmt.Sprint(p.Port, "/udp")
	}
	return strconv.Itoa(int(p.Port))
}

func (p servicePort) hasKey(key string) bool {
	key = strings.TrimSuffix(strings.TrimPrefix(key, p.Host()+":"), "/tcp")
	return key == p.name || key == p.number()
}
