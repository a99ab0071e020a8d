package pki

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// lastCall is far below renewBefore, so that the cluster renews a certificate only if no start has.
	lastCall = 90 * 24 * time.Hour

	checkInterval = 12 * time.Hour
	retryInterval = time.Minute
)

// Keeper is a function that calls [Renew], as a task for a controller manager.
type Keeper func(context.Context) error

// Start calls the function at once, and then often enough to be in time, until ctx ends.
func (renew Keeper) Start(ctx context.Context) error {
	for {
		pause := checkInterval
		if err := renew(ctx); err != nil && ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Cannot look after the serving certificate")
			pause = retryInterval
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

// Renew replaces the certificate in a TLS Secret if it is about to expire. It
// returns the Secret's data, or nil if that holds no working certificate of ours:
// another's is theirs to renew, and a broken one is repaired from outside the cluster.
func Renew(ctx context.Context, c client.Client, key client.ObjectKey) (map[string][]byte, error) {
	secret := &corev1.Secret{}
	if err := c.Get(ctx, key, secret); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	now, hosts := time.Now(), ourHosts(secret.Data)
	if len(hosts) == 0 || Verify(secret.Data, hosts, now) != nil {
		return nil, nil
	}
	if Verify(secret.Data, hosts, now.Add(lastCall)) == nil {
		return secret.Data, nil
	}

	data, err := Issue(hosts, now)
	if err != nil {
		return nil, err
	}
	// Servers show the old certificate until the kubelet hands them the new one.
	// Its authority comes first in the old bundle; any other there is done with.
	previous, _ := cert.ParseCertsPEM(secret.Data[CAKey]) // It has been verified.
	authority, _ := cert.EncodeCertificates(previous[0])
	data[CAKey] = append(data[CAKey], authority...)
	secret.Data = data
	if err := c.Update(ctx, secret); err != nil {
		return nil, fmt.Errorf("write Secret %s: %w", key, err)
	}
	klog.FromContext(ctx).Info("Renewed the serving certificate", "secret", key)
	return data, nil
}

// Behind reports whether a client's bundle has the authority that [Renew] last
// replaced in data, and lacks the present one.
func Behind(bundle []byte, data map[string][]byte) bool {
	trusted, _ := cert.ParseCertsPEM(bundle)
	ours, _ := cert.ParseCertsPEM(data[CAKey])
	return len(ours) > 1 && slices.ContainsFunc(trusted, ours[1].Equal) && !slices.ContainsFunc(trusted, ours[0].Equal)
}

// ourHosts returns the names in a certificate that [Issue] or one of the charts made.
func ourHosts(data map[string][]byte) []string {
	chain, err := cert.ParseCertsPEM(data[corev1.TLSCertKey])
	if err != nil || len(chain[0].DNSNames) == 0 || chain[0].Issuer.CommonName != chain[0].DNSNames[0]+authoritySuffix {
		return nil
	}
	return chain[0].DNSNames
}
