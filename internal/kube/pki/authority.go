package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/keyutil"
)

const (
	authorityLifetime = 10 * 365 * 24 * time.Hour
	// siteLifetime is within what every browser accepts.
	siteLifetime = 365 * 24 * time.Hour
)

// Authority signs for the names of one domain. It keeps its key, so that a person has to trust it only once.
type Authority struct{ pair tls.Certificate }

// NewAuthority returns the data of a TLS Secret that holds a new authority. It is limited to
// domain, so that whoever reads the key still cannot pose as another site to those who trust it.
func NewAuthority(domain string, now time.Time) (map[string][]byte, error) {
	return Sign(&x509.Certificate{
		// Firefox and macOS confuse two authorities of one name.
		Subject:   pkix.Name{CommonName: "tsbup " + domain + " " + rand.Text()[:8]},
		NotBefore: now.Add(-clockSkew), NotAfter: now.Add(authorityLifetime),
		KeyUsage: x509.KeyUsageCertSign, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true,

		PermittedDNSDomainsCritical: true,
		PermittedDNSDomains:         []string{domain},
		ExcludedIPRanges: []*net.IPNet{
			{IP: net.IPv4zero.To4(), Mask: net.CIDRMask(0, 32)},
			{IP: net.IPv6zero, Mask: net.CIDRMask(0, 128)},
		},
	}, nil)
}

// ParseAuthority reads what [NewAuthority] returned.
func ParseAuthority(data map[string][]byte) (*Authority, error) {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, err
	}
	if !pair.Leaf.IsCA {
		return nil, errors.New("the certificate is not that of an authority")
	}
	return &Authority{pair}, nil
}

// Expired reports whether clients refuse what a signs.
func (a *Authority) Expired(now time.Time) bool { return now.After(a.pair.Leaf.NotAfter) }

// Issue returns the data of a TLS Secret for a server with the given host names.
func (a *Authority) Issue(hosts []string, now time.Time) (map[string][]byte, error) {
	return Sign(&x509.Certificate{
		Subject:   pkix.Name{CommonName: hosts[0]},
		NotBefore: now.Add(-clockSkew), NotAfter: now.Add(siteLifetime),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: hosts,
	}, a)
}

// Sign returns the data of a TLS Secret: a certificate like template, with a new key. Without an issuer, it signs itself.
func Sign(template *x509.Certificate, issuer *Authority) (map[string][]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if issuer == nil {
		issuer = &Authority{tls.Certificate{Leaf: template, PrivateKey: key}}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.pair.Leaf, key.Public(), issuer.pair.PrivateKey)
	if err != nil {
		return nil, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	return map[string][]byte{
		corev1.TLSCertKey:       pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		corev1.TLSPrivateKeyKey: keyPEM,
	}, err
}
