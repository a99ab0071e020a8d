//go:build e2e

package e2e

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"regexp"
	"strings"
	"testing"
	"time"

	certutil "k8s.io/client-go/util/cert"

	"github.com/tsbup/tsbup/e2e/harness"
)

// expireCertificates signs again, as of thirteen months ago, every certificate that the
// cluster's authorities have issued: in the nodes, of which the control plane is first, and in the kubeconfig.
func expireCertificates(t *testing.T, c harness.Cluster, nodes ...string) {
	t.Helper()
	authorities := map[string]tls.Certificate{}
	for _, name := range []string{"ca", "front-proxy-ca", "etcd/ca"} {
		pair := []byte(c.Run(t, "docker", "exec", nodes[0], "cat", "/etc/kubernetes/pki/"+name+".crt", "/etc/kubernetes/pki/"+name+".key"))
		authority, err := tls.X509KeyPair(pair, pair)
		check(t, err)
		authorities[authority.Leaf.Subject.CommonName] = authority
	}
	backdate := func(block string) string {
		parsed, err := certutil.ParseCertsPEM([]byte(block))
		check(t, err)
		leaf, authority := parsed[0], authorities[parsed[0].Issuer.CommonName]
		if leaf.IsCA {
			return block
		}
		leaf.NotBefore, leaf.NotAfter = time.Now().AddDate(0, -13, 0), time.Now().AddDate(0, -1, 0)
		der, err := x509.CreateCertificate(rand.Reader, leaf, authority.Leaf, leaf.PublicKey, authority.PrivateKey)
		check(t, err)
		return strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	}
	expire := func(text string) string {
		const key = "client-certificate-data: "
		text = regexp.MustCompile(`-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----`).ReplaceAllStringFunc(text, backdate)
		return regexp.MustCompile(key+`\S+`).ReplaceAllStringFunc(text, func(entry string) string {
			block, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(entry, key))
			check(t, err)
			return key + base64.StdEncoding.EncodeToString([]byte(backdate(string(block))+"\n"))
		}) + "\n"
	}

	for _, node := range nodes {
		files := c.Run(t, "docker", "exec", node, "bash", "-O", "nullglob", "-c",
			"echo /etc/kubernetes/*.conf /etc/kubernetes/pki/{,etcd/}*.crt /var/lib/kubelet/pki/kubelet-client-current.pem")
		for file := range strings.FieldsSeq(files) {
			c.Input(t, expire(c.Run(t, "docker", "exec", node, "cat", file)), "docker", "exec", "--interactive", node, "tee", file)
		}
	}
	writeTestFile(t, c.Kubeconfig, expire(c.Run(t, "cat", c.Kubeconfig)))
}
