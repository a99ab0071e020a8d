// Package pki makes the certificates with which the in-cluster servers prove who they are.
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
	"time"

	corev1 "k8s.io/api/core/v1"
)

// CAKey is the key, in a TLS Secret, of the authority that clients should trust.
const CAKey = "ca.crt"

// authoritySuffix, after the first host's name, tells our authorities from
// those of a user or of cert-manager. The charts name theirs alike.
const authoritySuffix = " authority"

const (
	// lifetime and renewBefore give a certificate, whenever it is checked, longer to
	// live than the one year of the cluster's own.
	lifetime    = 3 * 365 * 24 * time.Hour
	renewBefore = 366 * 24 * time.Hour
	// clockSkew allows for an engine's virtual machine whose clock fell behind during sleep.
	clockSkew = 7 * 24 * time.Hour
)

// Issue returns the data of a TLS Secret for a server with the given host names.
// Each certificate has an authority of its own, whose key is thrown away.
func Issue(hosts []string, now time.Time) (map[string][]byte, error) {
	caKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	ca := &x509.Certificate{
		Subject:   pkix.Name{CommonName: hosts[0] + authoritySuffix},
		NotBefore: now.Add(-clockSkew), NotAfter: now.Add(lifetime),
		KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true,
	}
	leaf := &x509.Certificate{
		Subject:   pkix.Name{CommonName: hosts[0]},
		NotBefore: ca.NotBefore, NotAfter: ca.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: hosts,
	}
	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	data, err := Sign(leaf, &Authority{tls.Certificate{Leaf: ca, PrivateKey: caKey}})
	if err := errors.Join(caErr, err); err != nil {
		return nil, err
	}
	data[CAKey] = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: caDER})
	return data, nil
}

// Verify says why a client would refuse the certificate in data, for one of hosts, at the given time.
func Verify(data map[string][]byte, hosts []string, at time.Time) error {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(data[CAKey])
	for _, host := range hosts {
		if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: at}); err != nil {
			return err
		}
	}
	return nil
}

// Due reports whether the certificate in data is unusable or near its end.
func Due(data map[string][]byte, hosts []string, now time.Time) bool {
	return Verify(data, hosts, now) != nil || Verify(data, hosts, now.Add(renewBefore)) != nil
}
