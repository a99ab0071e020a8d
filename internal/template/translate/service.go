package translate

import (
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tsbup/tsbup/internal/kube/pki"
)

// certificateYears is long because nothing renews an instance's certificate.
const certificateYears = 10

// service returns s, and the serving certificate that it asks OpenShift for.
func (t *translator) service(s *corev1.Service) []object {
	if ip := s.Spec.ClusterIP; ip != "" && ip != corev1.ClusterIPNone {
		s.Spec.ClusterIP, s.Spec.ClusterIPs = "", nil
		t.note("the fixed clusterIP is left out: it belongs to another cluster")
	}
	for i, port := range s.Spec.Ports {
		if port.TargetPort == (intstr.IntOrString{}) {
			s.Spec.Ports[i].TargetPort = intstr.FromInt32(port.Port)
		}
	}

	name := serviceCAAnnotation(s, "serving-cert-secret-name")
	if name == "" || t.named["Secret/"+name] != nil || !t.haveAuthority() {
		return []object{s}
	}
	host := s.Name + "." + t.namespaceOf(s) + ".svc"
	if t.pending(host) {
		host = domain
	}
	hosts := []string{host, host + ".cluster.local"}
	if s.Spec.ClusterIP == corev1.ClusterIPNone {
		hosts = append(hosts, "*."+hosts[0], "*."+hosts[1])
	}
	serving, err := issue(t.authority, &x509.Certificate{
		Subject:     pkix.Name{CommonName: host},
		DNSNames:    hosts,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
	if err != nil {
		t.problem(fmt.Sprint("make a serving certificate: ", err), "")
		return nil
	}
	secret := tlsSecret(name, s, append(serving[corev1.TLSCertKey], t.authorityPEM...), serving[corev1.TLSPrivateKeyKey])
	secret.Data[pki.CAKey] = t.authorityPEM
	secret.Annotations = map[string]string{AnnotationCreateOnly: "true"}
	t.named["Secret/"+name] = secret
	t.note("Secret %s gets a serving certificate, from an authority of this instance's own (ca.crt)", name)
	return []object{secret, s}
}

// injectAuthority fills a ConfigMap that asks for the authority of the serving certificates.
func (t *translator) injectAuthority(c *corev1.ConfigMap) {
	if serviceCAAnnotation(c, "inject-cabundle") == "true" && t.haveAuthority() {
		c.Data = map[string]string{"service-ca.crt": string(t.authorityPEM)}
		metav1.SetMetaDataAnnotation(&c.ObjectMeta, AnnotationCreateOnly, "true")
	}
}

func serviceCAAnnotation(o metav1.Object, name string) string {
	return cmp.Or(o.GetAnnotations()["service.beta.openshift.io/"+name], o.GetAnnotations()["service.alpha.openshift.io/"+name])
}

// haveAuthority makes the instance's authority on first use. Its key is never stored.
func (t *translator) haveAuthority() bool {
	if t.authority == nil {
		data, err := issue(nil, &x509.Certificate{
			Subject:  pkix.Name{CommonName: "tsbup service authority"},
			KeyUsage: x509.KeyUsageCertSign,
			IsCA:     true,
		})
		if err == nil {
			t.authorityPEM = data[corev1.TLSCertKey]
			t.authority, err = pki.ParseAuthority(data)
		}
		if err != nil {
			t.problem(fmt.Sprint("make a certificate authority: ", err), "")
		}
	}
	return t.authority != nil
}

// issue returns the data of a TLS Secret like template, signed by issuer or, if that is nil, by itself.
func issue(issuer *pki.Authority, template *x509.Certificate) (map[string][]byte, error) {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(certificateYears, 0, 0)
	template.BasicConstraintsValid = true
	return pki.Sign(template, issuer)
}
