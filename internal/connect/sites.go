package connect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/connect/forward"
)

// Site is a port of a Service that a browser can open.
type Site struct {
	forward.Target
	Scheme, Path string
}

// URL returns the site's address behind a forward from localPort.
func (s Site) URL(localPort int) string { return s.urlAt("localhost", localPort) }

func (s Site) urlAt(host string, port int) string {
	return fmt.Sprintf("%s://%s:%d%s", s.Scheme, host, port, strings.TrimSuffix(s.Path, "/"))
}

// Sites returns what the Ingresses of a namespace lead to, and the other ports
// of its Services that look like the web's.
func Sites(ctx context.Context, c client.Reader, namespace string) ([]Site, error) {
	d, err := readResolver(ctx, c, namespace)
	if err != nil {
		return nil, err
	}
	return d.sites(), nil
}

// OpenPort returns the port of this machine that is kept open to target and answers now, or 0.
func OpenPort(ctx context.Context, c client.Reader, target forward.Target) (int, error) {
	d, err := readResolver(ctx, c, target.Namespace)
	if err != nil {
		return 0, err
	}
	return d.openPort(ctx, target), nil
}

func (d *resolver) sites() []Site {
	var sites []Site
	add := func(s *service, port corev1.ServicePort, path string) {
		target := s.target(port.Port)
		if !slices.ContainsFunc(sites, func(site Site) bool { return site.Target == target }) {
			sites = append(sites, Site{target, schemeOf(port), path})
		}
	}
	for _, r := range d.routes {
		add(r.service, r.port, r.path)
	}
	for _, s := range d.services {
		for _, port := range s.ports {
			if s.namespace == d.namespace && isWeb(port) && !s.isCopy() {
				add(s, port, "")
			}
		}
	}
	return sites
}

func isWeb(port corev1.ServicePort) bool {
	return declares(port, "http", "https", "web", "ui") || slices.Contains([]int32{80, 443, 3000, 5000, 8000, 8080, 8443}, port.Port)
}

func schemeOf(port corev1.ServicePort) string {
	if declares(port, "https") || !declares(port, "http") && (port.Port == 443 || port.Port == 8443) {
		return "https"
	}
	return "http"
}

// declares reports whether the protocol or the name of port has one of the words in it.
func declares(port corev1.ServicePort, words ...string) bool {
	declared := append(strings.Split(port.Name, "-"), ptr.Deref(port.AppProtocol, ""))
	return slices.ContainsFunc(declared, func(word string) bool { return slices.Contains(words, word) })
}
