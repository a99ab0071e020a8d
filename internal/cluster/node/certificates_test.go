package node

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"testing"
	"time"

	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

// certificate lasts a year, and was issued so many days ago.
func certificate(t *testing.T, days int, isCA bool) string {
	issued := time.Now().AddDate(0, 0, -days)
	template := &x509.Certificate{NotBefore: issued, NotAfter: issued.AddDate(1, 0, 0), IsCA: isCA, BasicConstraintsValid: true}
	public, private, _ := ed25519.GenerateKey(nil)
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestOnlyNodesWithACertificateNearOrPastItsEndAreRenewed(t *testing.T) {
	fake := enginetest.New(t)
	certificates := map[string]string{
		"a-control-plane": certificate(t, 300, false) + certificate(t, 360, true),
		"a-worker":        certificate(t, 1, false) + certificate(t, 400, false),
	}
	fake.AddNode("a", "control-plane", owned)
	fake.AddNode("a", "worker", owned)
	fake.Exec = func(node string, _ []string, _ []byte) (string, int) {
		return "\x00running\x00" + certificates[node], 0
	}
	cluster := open(t)
	expect := func(want ...string) {
		t.Helper()
		if err := cluster.Settle(t.Context()); err != nil || !slices.Equal(cluster.nodesToRenew(), want) {
			t.Errorf("got %q, %v; want %q", cluster.nodesToRenew(), err, want)
		}
	}
	expect("a-worker")
	fake.Set(func() { certificates["a-control-plane"] += certificate(t, 340, false) })
	expect("a-control-plane", "a-worker")
}
