// Package ingress is what Traefik lacks to serve a cluster on this machine: a name in
// .localhost and a certificate for each host, and an address for each load balancer.
package ingress

import (
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	networkingv1beta1 "k8s.io/api/networking/v1beta1"
)

const (
	// Class is the IngressClass that the chart makes.
	Class = "tsbup"
	// Domain is the one whose every name browsers and curl resolve to loopback.
	Domain = "localhost"
)

// Served reports whether Traefik takes an Ingress as its own.
func Served(ingress *networkingv1.Ingress) bool {
	if class := ingress.Spec.IngressClassName; class != nil {
		return *class == Class
	}
	class := ingress.Annotations[networkingv1beta1.AnnotationIngressClass]
	return class == "" || class == "traefik"
}

// Hosts returns those of an Ingress, in order. An empty one stands for any host.
func Hosts(ingress *networkingv1.Ingress) []string {
	var hosts []string
	if ingress.Spec.DefaultBackend != nil {
		hosts = append(hosts, "")
	}
	for _, rule := range ingress.Spec.Rules {
		hosts = append(hosts, rule.Host)
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts)))
}

// LocalName returns the name in [Domain] at which one of [Hosts] answers. A wildcard in another domain has none.
func LocalName(host string) (string, bool) {
	switch {
	case host == "":
		return Domain, true
	case host == Domain || strings.HasSuffix(host, "."+Domain):
		return host, true
	}
	return host + "." + Domain, !strings.HasPrefix(host, "*.")
}
