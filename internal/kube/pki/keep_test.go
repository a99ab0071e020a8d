package pki

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

func holding(data map[string][]byte) (client.Client, *corev1.Secret) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "tls"}, Data: data}
	return fake.NewClientBuilder().WithObjects(secret).Build(), secret
}

func TestAKeptCertificateWorksForYearsWithNoGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hosts := []string{"a.ns.svc", "b.ns.svc"}
		served, err := Issue(hosts, time.Now())
		if err != nil {
			t.Fatal(err)
		}
		cluster, secret := holding(served)
		ctx, cancel := context.WithTimeout(t.Context(), 2*lifetime)
		defer cancel()
		var checks, renewals int
		_ = Keeper(func(ctx context.Context) error {
			if checks++; checks == 1 {
				return errors.New("the cluster is not up yet")
			}
			data, err := Renew(ctx, cluster, client.ObjectKeyFromObject(secret))
			// The server lags behind its clients.
			lagging := maps.Clone(served)
			lagging[CAKey] = data[CAKey]
			if err := errors.Join(err, Verify(data, hosts, time.Now()), Verify(lagging, hosts, time.Now())); err != nil {
				t.Fatalf("at %s: %v", time.Now(), err)
			}
			renewed := !slices.Equal(data[corev1.TLSCertKey], served[corev1.TLSCertKey])
			if Behind(served[CAKey], data) != renewed {
				t.Fatalf("at %s: renewed is %t, and behind is not", time.Now(), renewed)
			}
			if served = data; renewed {
				renewals++
			}
			return nil
		}).Start(ctx)
		if authorities, _ := cert.ParseCertsPEM(served[CAKey]); renewals != 2 || len(authorities) != 2 {
			t.Errorf("%d renewals left %d authorities", renewals, len(authorities))
		}
	})
}

func TestACertificateThatIsBrokenOrAnothersIsLeftAlone(t *testing.T) {
	expired, issueErr := Issue([]string{"a.ns.svc"}, time.Now().Add(-2*lifetime))
	chain, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{Host: "a.ns.svc", MaxAge: lastCall / 2})
	if err := errors.Join(issueErr, err); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string]map[string][]byte{
		"expired":   expired,
		"another's": {CAKey: chain, corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key},
		"rubbish":   {corev1.TLSCertKey: []byte("rubbish")},
	} {
		cluster, secret := holding(maps.Clone(data))
		got, err := Renew(t.Context(), cluster, client.ObjectKeyFromObject(secret))
		err = errors.Join(err, cluster.Get(t.Context(), client.ObjectKeyFromObject(secret), secret))
		if got != nil || err != nil || !cmp.Equal(secret.Data, data) {
			t.Errorf("%s: it was renewed, or %v", name, err)
		}
	}
}
