package component

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/kube/pki"
)

func (c Component) authorityKey() client.ObjectKey {
	return client.ObjectKey{Namespace: c.Name, Name: c.Name + "-ca"}
}

// ensureAuthority makes a Secret that outlives the component, since the user's browser may have been told to trust it.
func (c *Cluster) ensureAuthority(ctx context.Context, component Component) (made bool, err error) {
	if component.authority == "" {
		return false, nil
	}
	var secret corev1.Secret
	key := component.authorityKey()
	if err := c.Client.Get(ctx, key, &secret); client.IgnoreNotFound(err) != nil {
		return false, err
	}
	if authority, err := pki.ParseAuthority(secret.Data); err == nil && !authority.Expired(time.Now()) {
		return false, nil
	}
	data, err := pki.NewAuthority(component.authority, time.Now())
	if err != nil {
		return false, err
	}
	return true, c.apply(ctx, corev1ac.Secret(key.Name, key.Namespace).WithLabels(managed()).WithType(corev1.SecretTypeTLS).WithData(data))
}

// Authority returns, as PEM, the certificate of the authority that signs for the cluster's sites.
func (c *Cluster) Authority(ctx context.Context) ([]byte, error) {
	all := All()
	component := all[slices.IndexFunc(all, func(c Component) bool { return c.authority != "" })]
	var secret corev1.Secret
	if err := c.Client.Get(ctx, component.authorityKey(), &secret); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("read Secret %s: %w", component.authorityKey(), err)
	}
	if secret.Labels[managerLabel] != manager {
		return nil, failure.Hint(fmt.Errorf("the cluster has no authority, since %s has never been enabled", component.Name), "make one with: tsbup enable %s", component.Name)
	}
	return secret.Data[corev1.TLSCertKey], nil
}
