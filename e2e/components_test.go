//go:build e2e

package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/testing/browser"
)

func TestTheOptionalComponents(t *testing.T) {
	c := harness.Own(t)
	copyExample(t, c.Dir)
	c.Run(t, "make", "image")
	var status cluster.Cluster
	decode(t, c.Tsbup(t, "start", "--workers", "1", "--enable", "ingress,registry,metrics-server", "-o", "json"), &status)
	guestbook, registry := addressOf(t, status, "http://guestbook.localhost:"), addressOf(t, status, "localhost:")
	secure, authority := addressOf(t, status, "https://guestbook.localhost:"), c.Tsbup(t, "ca")
	sites := siteClient(t, authority)
	balancerPort := freePort(t)

	t.Run("kubectl top answers straight after start", func(t *testing.T) {
		mentions(t, c.Kubectl(t, "top", "pods"), "guestbook-")
		mentions(t, c.Kubectl(t, "top", "nodes"), c.Name+"-control-plane", c.Name+"-worker")
	})

	t.Run("the guestbook opens in a browser, and over HTTPS", func(t *testing.T) {
		page := browser.Open(t, guestbook)
		page.Type("[name=name]", "Ada")
		page.Type("[name=message]", "was here\r")
		page.See("p", "Ada: was here")
		must(t, siteShows(sites, secure, "was here"))
	})

	t.Run("a pushed image runs on both nodes", func(t *testing.T) {
		image := registry + "/shop/page:1"
		writeTestFile(t, filepath.Join(c.Dir, "Dockerfile.page"), "FROM nginx:1.28.0\nLABEL pushed="+c.Name+"\n")
		c.Run(t, "docker", "build", "--quiet", "--file", "Dockerfile.page", "--tag", image, "deploy")
		c.Run(t, "docker", "push", image)
		c.Run(t, "docker", "rmi", image)
		for _, node := range status.Nodes {
			c.Kubectl(t, "run", node, "--image", image, "--overrides", fmt.Sprintf(`{"spec": {"nodeName": %q}}`, node))
		}
		c.Kubectl(t, append([]string{"wait", "--for=condition=Ready", "--timeout=2m", "pod"}, status.Nodes...)...)
		c.Kubectl(t, append([]string{"delete", "--now", "pod"}, status.Nodes...)...)
		mentions(t, c.Kubectl(t, "get", "-n", "kube-public", "configmap/local-registry-hosting", "-o", `jsonpath={.data.localRegistryHosting\.v1}`), "host: "+registry)
	})

	t.Run("a public template's Route opens in a browser", func(t *testing.T) {
		template := harness.Path("..", "shared", "corpus", "templates", "oprudkyi--nginx.yaml")
		if _, err := os.Stat(template); err != nil {
			t.Skip("no corpus beside the checkout:", err)
		}
		c.Tsbup(t, "template", "add", template)
		c.Tsbup(t, "provision", "site", "--class", "nginx", "-p", "DOCKER_TAG=1.28.0")
		var now cluster.Cluster
		decode(t, c.Tsbup(t, "status", "-o", "json"), &now)
		site := addressOf(t, now, "http://http-nginx-default.localhost:")
		harness.Eventually(t, func() error { return siteShows(sites, site, "Welcome to nginx") })
		browser.Visit(t, site).See("h1", "Welcome to nginx")
	})

	t.Run("helm ends its wait for a load balancer, and a host of another domain gets a name", func(t *testing.T) {
		c.Run(t, "helm", "install", "balanced", harness.Path("e2e", "testdata", "balanced"), "--wait", "--timeout=1m", "--set", fmt.Sprint("port=", balancerPort))
		for _, site := range []string{guestbook, secure} {
			harness.Eventually(t, func() error {
				return siteShows(sites, strings.Replace(site, "guestbook", "book.example.com", 1), "Guestbook")
			})
		}
	})

	t.Run("all is there after a stop, and the load balancer's port too", func(t *testing.T) {
		c.Tsbup(t, "stop")
		mentions(t, c.Tsbup(t, "start"), guestbook, secure, registry, loopback(balancerPort))
		mentions(t, c.Kubectl(t, "top", "pods"), "guestbook-")
		must(t, siteShows(sites, secure, "Guestbook"))
		must(t, siteShows(sites, "http://"+loopback(balancerPort), "Guestbook"))
		c.Run(t, "docker", "exec", c.Name+"-worker", "crictl", "pull", registry+"/shop/page:1")
	})

	t.Run("disabling closes the ports, and spares a release of the user's", func(t *testing.T) {
		var now cluster.Cluster
		decode(t, c.Tsbup(t, "disable", "ingress", "registry", "metrics-server", "-o", "json"), &now)
		expect(t, len(now.Components), 3)
		expect(t, len(now.Ports)+len(now.Addresses), 0)
		expectClosed(t, balancerPort)
		expect(t, c.Kubectl(t, "get", "service/balanced", "-o", "jsonpath={.status.loadBalancer.ingress}"), "")
		expect(t, c.Kubectl(t, "get", "-n", "kube-public", "--ignore-not-found", "configmap/local-registry-hosting", "apiservice/v1beta1.metrics.k8s.io"), "")

		c.Run(t, "helm", "install", "ingress", harness.Path("e2e", "testdata", "balanced"), "-n", "ingress", "--set", "port=80")
		refused(t, c.Try("tsbup", "enable", "ingress"), 1, "Helm release ingress")
		mentions(t, c.Tsbup(t, "enable", "registry"), registry)
		must(t, siteShows(sites, "http://"+registry+"/v2/_catalog", "shop/page"))
		expect(t, c.Kubectl(t, "get", "-n", "ingress", "service/balanced", "-o", "name"), "service/balanced")
		expect(t, c.Tsbup(t, "ca"), authority)
	})
}

func addressOf(t *testing.T, status cluster.Cluster, prefix string) string {
	t.Helper()
	i := slices.IndexFunc(status.Addresses, func(a cluster.Address) bool { return strings.HasPrefix(a.URL, prefix) })
	if i < 0 {
		t.Fatalf("no address begins with %s: %v", prefix, status.Addresses)
	}
	return status.Addresses[i].URL
}

// siteClient trusts one authority, and like a browser takes every name for loopback without a lookup.
func siteClient(t *testing.T, authority string) *http.Client {
	t.Helper()
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(authority)) {
		t.Fatalf("not a certificate: %s", authority)
	}
	return &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		TLSClientConfig:   &tls.Config{RootCAs: roots},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(address)
			return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort("127.0.0.1", port))
		},
	}}
}

func siteShows(client *http.Client, url, text string) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err == nil && !strings.Contains(string(page), text) {
		err = fmt.Errorf("GET %s: %s, without %q:\n%s", url, response.Status, text, page)
	}
	return err
}
