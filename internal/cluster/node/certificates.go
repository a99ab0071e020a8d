package node

import (
	"bytes"
	"context"
	"crypto/x509"
	_ "embed"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	certutil "k8s.io/client-go/util/cert"
)

//go:embed scripts/renew-certificates.sh
var renewScript string

// CertificatesExpiring reports whether a settled cluster needs [Cluster.RenewCertificates].
func (c *Cluster) CertificatesExpiring() bool { return len(c.nodesToRenew()) > 0 }

func (c *Cluster) nodesToRenew() []string {
	return slices.DeleteFunc(c.Nodes(), func(node string) bool {
		certificates, _ := certutil.ParseCertsPEM(c.probes[node].certificates) // A new node has none.
		return !slices.ContainsFunc(certificates, expiring)
	})
}

// expiring reports whether a certificate is in the last tenth of its life, or past it. A kubelet
// that runs has replaced its own by then. kubeadm cannot renew an authority, which lasts ten years.
func expiring(certificate *x509.Certificate) bool {
	return !certificate.IsCA && time.Until(certificate.NotAfter) < certificate.NotAfter.Sub(certificate.NotBefore)/10
}

// RenewCertificates replaces the certificates of Kubernetes on the nodes where they are
// expiring, and restarts what uses them. [Cluster.Kubeconfig] then returns new credentials.
func (c *Cluster) RenewCertificates(ctx context.Context) error {
	err := each(ctx, c.nodesToRenew(), func(ctx context.Context, node string) error {
		pair, err := c.issueKubeletCertificate(ctx, node)
		if err == nil {
			_, err = c.engine.Exec(ctx, node, bytes.NewReader(pair), "bash", "-euc", renewScript)
		}
		if err != nil {
			return fmt.Errorf("renew the certificates of node %s: %w", node, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.settle(ctx)
}

// issueKubeletCertificate returns a client certificate and its key, as PEM. "kubeadm certs renew"
// leaves this one to the kubelet, which cannot ask for another once it has expired.
func (c *Cluster) issueKubeletCertificate(ctx context.Context, node string) ([]byte, error) {
	user := "system:node:" + node
	out, err := c.engine.Exec(ctx, c.ControlPlane(), nil,
		"kubeadm", "kubeconfig", "user", "--config", "/kind/kubeadm.conf", "--org", "system:nodes", "--client-name", user)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.Load(out)
	if err != nil {
		return nil, fmt.Errorf("read kubeadm's answer: %w", err)
	}
	credentials := config.AuthInfos[user]
	if credentials == nil {
		return nil, fmt.Errorf("kubeadm issued nothing for %s", user)
	}
	return slices.Concat(credentials.ClientCertificateData, credentials.ClientKeyData), nil
}
