package testenv

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// authority signs certificates. It panics on errors, which only a broken source of randomness could cause.
type authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// keyPair is a certificate, its key and its authority's certificate, as PEM.
type keyPair struct{ certificate, key, ca []byte }

func newAuthority(name string) *authority {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	return &authority{must(cert.NewSelfSignedCACert(cert.Config{CommonName: name}, key)), key}
}

// issue returns a certificate that serves both a client and a server on loopback.
func (a *authority) issue(name string, groups, hosts []string) keyPair {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	der := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject:     pkix.Name{CommonName: name, Organization: groups},
		DNSNames:    append([]string{"localhost"}, hosts...),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   a.certificate.NotBefore,
		NotAfter:    time.Now().Add(24 * time.Hour),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	}, a.certificate, key.Public(), a.key))
	return keyPair{
		certificate: pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der}),
		key:         must(keyutil.MarshalPrivateKeyToPEM(key)),
		ca:          a.pem(),
	}
}

func (a *authority) pem() []byte { return must(cert.EncodeCertificates(a.certificate)) }

func (k keyPair) write(dir string) error {
	return errors.Join(
		os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "tls.crt"), k.certificate, 0o600),
		os.WriteFile(filepath.Join(dir, "tls.key"), k.key, 0o600),
		os.WriteFile(filepath.Join(dir, "ca.crt"), k.ca, 0o600),
	)
}

// ServingCertificate writes tls.crt, tls.key and ca.crt into dir, as a mounted
// TLS Secret has them. The certificate is for loopback and for hosts.
func (e *Env) ServingCertificate(dir string, hosts ...string) error {
	return e.ca.issue("server", nil, hosts).write(dir)
}

// ReplaceCertificate puts another [Env.ServingCertificate] into dir, and waits
// until the server at address shows it.
func (e *Env) ReplaceCertificate(t testing.TB, dir, address string, hosts ...string) {
	t.Helper()
	only := strings.ToLower(rand.Text()) + ".test"
	if err := e.ServingCertificate(dir, append(hosts, only)...); err != nil {
		t.Fatal(err)
	}
	dialer := tls.Dialer{Config: &tls.Config{ServerName: only, RootCAs: must(cert.NewPoolFromBytes(e.CABundle()))}}
	Eventually(t, func(ctx context.Context) error {
		conn, err := dialer.DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// CABundle returns the CA of every [Env.ServingCertificate].
func (e *Env) CABundle() []byte { return e.ca.pem() }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
