package component

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/kube/ready"
)

// marker returns the Secret that shows that tsbup has installed the component. It is the first thing
// to be made and the last to go, and holds the certificate if there is one.
func (c Component) marker() *corev1.Secret {
	if c.service == "" {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.Name, Name: "tsbup-installed"}}
	}
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.Name, Name: c.service + "-tls"}}
}

func serviceHosts(name, namespace string) []string {
	host := name + "." + namespace + ".svc"
	return []string{host, host + ".cluster.local"}
}

// certificate returns the data of a component's TLS Secret.
func (c *Cluster) certificate(ctx context.Context, component Component) (map[string][]byte, error) {
	secret := component.marker()
	err := c.Client.Get(ctx, client.ObjectKeyFromObject(secret), secret)
	return secret.Data, err
}

func (c *Cluster) certificateValid(component Component) ready.Check {
	return ready.Check{Run: func(ctx context.Context) error {
		data, err := c.certificate(ctx, component)
		if err == nil && component.service != "" {
			err = pki.Verify(data, serviceHosts(component.service, component.Name), time.Now())
		}
		if err != nil {
			return fmt.Errorf("certificate of %s: %w", cmp.Or(component.service, component.Name), err)
		}
		return nil
	}}
}

// ensureCertificate keeps the Secret outside the release, where it would differ in every rendering.
func (c *Cluster) ensureCertificate(ctx context.Context, component Component, s Settings) (renewed bool, err error) {
	secret := corev1ac.Secret(component.marker().Name, component.Name).WithLabels(managed())
	if component.service == "" {
		return false, c.apply(ctx, secret)
	}
	hosts := serviceHosts(component.service, component.Name)
	if component.apiServices != nil && len(s.Set) > 0 {
		if hosts, err = component.withAPIServiceHosts(hosts, s); err != nil {
			return false, err
		}
	}
	data, err := c.certificate(ctx, component)
	if client.IgnoreNotFound(err) != nil || !pki.Due(data, hosts, time.Now()) {
		return false, err
	}
	if data, err = pki.Issue(hosts, time.Now()); err != nil {
		return false, err
	}
	return true, c.apply(ctx, secret.WithType(corev1.SecretTypeTLS).WithData(data))
}
