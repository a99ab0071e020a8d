package controller

import (
	"context"
	"fmt"

	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/tsbup/tsbup/internal/catalog/aggregation"
	"github.com/tsbup/tsbup/internal/kube/pki"
)

// certificateSecret has the serving certificate of the catalog's API server.
const certificateSecret = "catalog-apiserver-tls"

func (o *Options) keepCertificate(mgr manager.Manager) error {
	if o.CertificateNamespace == "" {
		return nil
	}
	return mgr.Add(pki.Keeper(func(ctx context.Context) error {
		return renewCertificate(ctx, mgr.GetClient(), o.CertificateNamespace)
	}))
}

// renewCertificate renews the API server's certificate in time, and has the
// APIServices that trusted the old one trust the new.
func renewCertificate(ctx context.Context, api client.Client, namespace string) error {
	data, err := pki.Renew(ctx, api, client.ObjectKey{Namespace: namespace, Name: certificateSecret})
	if data == nil {
		return err
	}
	for _, name := range aggregation.Names() {
		service := &apiregistrationv1.APIService{}
		err := api.Get(ctx, client.ObjectKey{Name: name}, service)
		if err == nil && pki.Behind(service.Spec.CABundle, data) {
			service.Spec.CABundle = data[pki.CAKey]
			err = api.Update(ctx, service)
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("renew the caBundle of %s: %w", service.Name, err)
		}
	}
	return nil
}
