//go:build integration

package controller_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/kube/pki"
)

// An APIService is given the bundle of the Secret. The server of these tests has
// the environment's certificate, so its authority stands in for the one that was replaced.
func TestAPIServicesComeToTrustARenewedCertificate(t *testing.T) {
	start, f := alone(t), newFixture(t)
	data, err := pki.Issue([]string{"catalog-apiserver.service-catalog.svc"}, time.Now())
	f.must(err)
	data[pki.CAKey] = slices.Concat(data[pki.CAKey], env.CABundle())
	create(f, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: f.name, Name: "catalog-apiserver-tls"}, Data: data})

	start(controller.Options{CertificateNamespace: f.name}, catalog.ControllerConfig)
	for _, version := range []string{"v1beta1", "v1alpha1"} {
		service := &apiregistrationv1.APIService{ObjectMeta: metav1.ObjectMeta{Name: version + ".servicecatalog.k8s.io"}}
		f.until(service, "renewed", func() bool { return bytes.Equal(service.Spec.CABundle, data[pki.CAKey]) })
	}
}
