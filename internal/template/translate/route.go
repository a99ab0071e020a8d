package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tsbup/tsbup/internal/template/expose"
	"github.com/tsbup/tsbup/internal/template/kinds"
)

// domain ends generated hosts. Browsers and curl resolve every name in it to loopback.
const domain = "localhost"

// route returns the Ingress for r, and the Secret for its certificate.
func (t *translator) route(r *kinds.Route) []object {
	spec := &r.Spec
	if spec.Host == "" {
		generated := Label(strings.ReplaceAll(r.Name, ".", "-")+"-"+t.namespaceOf(r), maxLabel)
		spec.Host = cmp.Or(spec.Subdomain, generated) + "." + domain
	}
	t.settleExposed(r)
	host := strings.ToLower(spec.Host)
	if _, parent, ok := strings.Cut(host, "."); ok && spec.WildcardPolicy == "Subdomain" {
		host = "*." + parent
	}
	path := networkingv1.HTTPIngressPath{
		Path:     "/" + strings.TrimPrefix(spec.Path, "/"),
		PathType: new(networkingv1.PathTypePrefix),
		Backend: networkingv1.IngressBackend{
			Service: &networkingv1.IngressServiceBackend{Name: spec.To.Name, Port: t.backendPort(r)},
		},
	}
	ingress := &networkingv1.Ingress{
		TypeMeta:   typeMeta(networkingv1.SchemeGroupVersion, "Ingress"),
		ObjectMeta: r.ObjectMeta,
		Spec: networkingv1.IngressSpec{Rules: []networkingv1.IngressRule{{
			Host: host,
			IngressRuleValue: networkingv1.IngressRuleValue{
				HTTP: &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{path}},
			},
		}}},
	}
	t.advise("becomes an Ingress, which needs an ingress controller", "run tsbup enable ingress, or use tsbup forward")
	if spec.TLS == nil || spec.TLS.Termination == "" && spec.TLS.Key == "" {
		return []object{ingress}
	}

	ingress.Spec.TLS = []networkingv1.IngressTLS{{Hosts: []string{host}}}
	if termination := strings.ToLower(spec.TLS.Termination); termination != "edge" {
		t.advise(fmt.Sprintf("an Ingress has no field for TLS termination %q", termination), "tell your ingress controller that the Service speaks TLS")
	}
	if spec.TLS.InsecurePolicy != "" {
		t.note("insecureEdgeTerminationPolicy is left out: the ingress controller decides what becomes of plain HTTP")
	}
	if spec.TLS.Certificate == "" || spec.TLS.Key == "" {
		return []object{ingress}
	}
	chain := strings.TrimSpace(spec.TLS.Certificate+"\n"+spec.TLS.CACertificate) + "\n"
	secret := tlsSecret(r.Name+"-route-tls", r, []byte(chain), []byte(spec.TLS.Key))
	ingress.Spec.TLS[0].SecretName = secret.Name
	return []object{secret, ingress}
}

// backendPort finds the Service's port: a Route names the pods' side of it, or none for the first.
func (t *translator) backendPort(r *kinds.Route) networkingv1.ServiceBackendPort {
	target := r.Spec.Port.TargetPort
	service, ok := t.named["Service/"+r.Spec.To.Name].(*corev1.Service)
	if !ok || len(service.Spec.Ports) == 0 {
		if target.Type == intstr.String {
			return networkingv1.ServiceBackendPort{Name: target.StrVal}
		}
		port := cmp.Or(target.IntVal, 80)
		t.note("the template has no Service %s with ports: port %d is assumed", r.Spec.To.Name, port)
		return networkingv1.ServiceBackendPort{Number: port}
	}
	ports := service.Spec.Ports
	i := slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Name == target.String() || p.TargetPort == target })
	if i < 0 {
		i = slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Port == target.IntVal })
	}
	if unset := target == (intstr.IntOrString{}); unset {
		i = 0
	} else if i < 0 {
		i = 0
		t.note("Service %s has no port %s: its first is used", service.Name, target.String())
	}
	return networkingv1.ServiceBackendPort{Number: ports[i].Port}
}

// settleExposed replaces the expressions that r exposes with their values, since an Ingress lacks the fields that they read.
func (t *translator) settleExposed(r *kinds.Route) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(r)
	var values map[string]string
	if err == nil {
		content["status"] = map[string]any{"ingress": []any{map[string]any{"host": r.Spec.Host}}}
		view := &unstructured.Unstructured{Object: content}
		view.SetNamespace(t.namespaceOf(r))
		values, err = expose.Values(view)
	}
	if err != nil {
		t.problem(err.Error(), "")
	}
	for annotation, value := range values {
		r.Annotations[annotation] = expose.Quote(value)
	}
	if !t.annotationsFit(r) {
		r.Annotations = nil
	}
}

func tlsSecret(name string, owner metav1.Object, certificate, key []byte) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta:   typeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: owner.GetNamespace(), Labels: maps.Clone(owner.GetLabels())},
		Type:       corev1.SecretTypeTLS,
		Data:       map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key},
	}
}
