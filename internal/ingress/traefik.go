package ingress

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/safefile"
)

const (
	reissueInterval = 24 * time.Hour
	// selfService is Traefik's name for the way back to itself.
	selfService = "self"
)

// The parts of Traefik's dynamic configuration that are used here.
type (
	dynamicConfig struct {
		HTTP *httpConfig `json:"http,omitempty"`
		TLS  struct {
			Stores map[string]tlsStore `json:"stores"`
		} `json:"tls"`
	}
	httpConfig struct {
		Routers     map[string]router     `json:"routers"`
		Middlewares map[string]middleware `json:"middlewares"`
		Services    map[string]service    `json:"services"`
	}
	router struct {
		Rule        string   `json:"rule"`
		Middlewares []string `json:"middlewares"`
		Service     string   `json:"service"`
	}
	middleware struct {
		Headers headers `json:"headers"`
	}
	headers struct {
		Request map[string]string `json:"customRequestHeaders"`
	}
	service struct {
		LoadBalancer upstreams `json:"loadBalancer"`
	}
	upstreams struct {
		Servers []server `json:"servers"`
	}
	server struct {
		URL string `json:"url"`
	}
	tlsStore struct {
		Default keyPair `json:"defaultCertificate"`
	}
	// keyPair takes the contents of the files as well as their paths.
	keyPair struct {
		Certificate string `json:"certFile"`
		Key         string `json:"keyFile"`
	}
)

// hostsReconciler keeps the file from which Traefik learns what the Ingresses do not say.
type hostsReconciler struct {
	client     client.Reader
	authority  *pki.Authority
	file       string
	traefikURL string

	written atomic.Bool
}

func (r *hostsReconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	var ingresses networkingv1.IngressList
	if err := r.client.List(ctx, &ingresses); err != nil {
		return reconcile.Result{}, err
	}
	hosts := byLocalName(ingresses.Items)

	// Browsers refuse *.localhost, so the certificate lists every name. As
	// the default one, it gives way to any that an Ingress brings for its host.
	names := append([]string{Domain}, slices.Sorted(maps.Keys(hosts))...)
	certificate, err := r.authority.Issue(names, time.Now())
	if err != nil {
		return reconcile.Result{}, fmt.Errorf("issue a certificate: %w", err)
	}
	config := dynamicConfig{HTTP: aliases(hosts, r.traefikURL)}
	config.TLS.Stores = map[string]tlsStore{"default": {keyPair{string(certificate[corev1.TLSCertKey]), string(certificate[corev1.TLSPrivateKeyKey])}}}

	data, err := yaml.Marshal(config)
	if err != nil {
		return reconcile.Result{}, err
	}
	if err := safefile.Write(r.file, data, 0o600); err != nil {
		return reconcile.Result{}, err
	}
	r.written.Store(true)
	return reconcile.Result{RequeueAfter: reissueInterval}, nil
}

// byLocalName returns the host that each name below [Domain] stands for. A host that has the name itself comes first.
func byLocalName(ingresses []networkingv1.Ingress) map[string]string {
	hosts := map[string]string{}
	for i := range ingresses {
		if !Served(&ingresses[i]) {
			continue
		}
		for _, host := range Hosts(&ingresses[i]) {
			if name, ok := LocalName(host); ok && name != Domain && hosts[name] != name {
				hosts[name] = host
			}
		}
	}
	return hosts
}

// aliases has Traefik send a request for HOST.localhost to itself as one for HOST, where the
// rules of the Ingress apply. It returns nil for none, since Traefik refuses an empty section.
func aliases(hosts map[string]string, traefikURL string) *httpConfig {
	config := &httpConfig{
		Routers:     map[string]router{},
		Middlewares: map[string]middleware{},
		Services:    map[string]service{selfService: {upstreams{[]server{{traefikURL}}}}},
	}
	for name, host := range hosts {
		if name != host {
			config.Routers[name] = router{Rule: "Host(`" + name + "`)", Middlewares: []string{name}, Service: selfService}
			config.Middlewares[name] = middleware{headers{map[string]string{"Host": host}}}
		}
	}
	if len(config.Routers) == 0 {
		return nil
	}
	return config
}
