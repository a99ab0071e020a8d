//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tsbup/tsbup/e2e/harness"
	"github.com/tsbup/tsbup/internal/kube/pki"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// TestAClustersLife takes one cluster of two nodes through all that can happen
// to it. Each part leaves it whole, so that any can be run by itself.
func TestAClustersLife(t *testing.T) {
	c := harness.Own(t)
	port, err := testenv.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	source := t.TempDir()
	writeTestFile(t, filepath.Join(source, "greeting"), "hello")
	writeTestFile(t, c.Kubeconfig, "{apiVersion: v1, kind: Config, current-context: work, contexts: [{name: work, context: {cluster: work}}]}")

	proxied := c
	proxied.Env = []string{"HTTP_PROXY=http://127.0.0.1:9", "HTTPS_PROXY=http://127.0.0.1:9"}
	first := proxied.Try("tsbup", "start", "--keep-context", "--workers", "1", "--with", "postgresql", "--timeout", "10m",
		"--publish", fmt.Sprintf("%d:30080", port), "--mount", source+":/src:ro", "--registry-mirror", "https://mirror.invalid")
	if err := first.Err(); err != nil {
		t.Fatal(err)
	}
	expect(t, c.Kubectl(t, "config", "current-context"), "work")
	c.Kubectl(t, "config", "use-context", "kind-"+c.Name)
	controlPlane, worker := c.Name+"-control-plane", c.Name+"-worker"

	query := func(t *testing.T, sql string) string {
		t.Helper()
		// tsbup waits for the catalog after a restart, and not for the instances.
		return c.Script(t, postgresImage, "postgresql", `until pg_isready -qd "$uri"; do sleep 1; done; psql "$uri" -Atqc "`+sql+`"`)
	}
	query(t, "CREATE TABLE kept AS SELECT 42")
	open := freePort(t)
	c.Tsbup(t, "provision", "postgresql", "--class", "postgresql", "--port", fmt.Sprint(open))
	uri := uriAt(t, c, "POSTGRESQL_URI", open)
	intact := func(t *testing.T) {
		t.Helper()
		expect(t, c.Run(t, "psql", uri, "-Atc", "TABLE kept"), "42")
		c.Tsbup(t, "status")
		c.Tsbup(t, "bind", "postgresql", "probe")
		c.Tsbup(t, "unbind", "probe")
		expect(t, query(t, "TABLE kept"), "42")
	}

	t.Run("settings reach the nodes", func(t *testing.T) {
		expect(t, c.Kubectl(t, "get", "daemonset", "-n", "template-service-broker", "template-service-broker", "-o", "jsonpath={.status.numberReady}"), "2")
		expect(t, c.Run(t, "docker", "exec", worker, "cat", "/src/greeting"), "hello")
		expect(t, c.Run(t, "docker", "port", controlPlane, "30080"), fmt.Sprint("127.0.0.1:", port))
		mentions(t, c.Run(t, "docker", "exec", worker, "cat", "/etc/containerd/certs.d/docker.io/hosts.toml"), "mirror.invalid")
		mentions(t, c.Kind(t, "get", "clusters"), c.Name)
		mentions(t, c.Tsbup(t, "kubeconfig"), "current-context: kind-"+c.Name)
		mentions(t, c.Tsbup(t, "logs", "postgresql"), "ready to accept connections")
		c.Tsbup(t, "start", "--workers", "1", "--mount", source+":/src:ro", "--publish", fmt.Sprintf("%d:30080", port))
		refused(t, c.Try("tsbup", "start", "--workers", "2"), 2, "--workers 2 (it has 1)")
	})

	t.Run("a proxy is explained and the cluster exempt from it", func(t *testing.T) {
		mentions(t, first.Stderr, "which to a node is the node itself")
		for _, name := range []string{"NO_PROXY", "no_proxy"} {
			mentions(t, c.Kubectl(t, "get", "pod", "-n", "kube-system", "kube-apiserver-"+controlPlane, "-o", `jsonpath={..env[?(@.name=="`+name+`")].value}`),
				"10.96.0.0/16", "10.244.0.0/16", worker, ".svc")
		}
	})

	t.Run("an archive is loaded", func(t *testing.T) {
		archive, name := filepath.Join(t.TempDir(), "image.tar"), "e2e-archived:1"
		c.Run(t, "tar", "-cf", archive, "-C", source, ".")
		c.Run(t, "docker", "import", archive, name)
		c.Run(t, "docker", "save", "-o", archive, name)
		c.Run(t, "docker", "rmi", name)
		c.Tsbup(t, "load", archive)
		c.Run(t, "docker", "exec", worker, "crictl", "inspecti", name)
		refused(t, c.Try("tsbup", "load", filepath.Join(source, "greeting")), 1, "docker save")
	})

	t.Run("commands wait for a node that was just restarted", func(t *testing.T) {
		// As a restart of the engine does.
		expect(t, c.Run(t, "docker", "inspect", proxyOf(c), "--format", "{{.HostConfig.RestartPolicy.Name}}"), "unless-stopped")
		c.Run(t, "docker", "restart", "--time", "0", proxyOf(c), controlPlane)
		mentions(t, c.Tsbup(t, "exec", "--", "sh", "-c", `psql "$POSTGRESQL_URI" -Atc "TABLE kept"`), "42")
		mentions(t, c.Tsbup(t, "catalog"), "postgresql")
		intact(t)
	})

	t.Run("it resumes a year later at another address", func(t *testing.T) {
		address := func() string {
			return c.Run(t, "docker", "inspect", controlPlane, "--format", "{{.NetworkSettings.Networks.kind.IPAddress}}")
		}
		before := address()
		expireCertificates(t, c, controlPlane, worker)
		if c.Try("kubectl", "get", "nodes").Err() == nil {
			t.Fatal("the certificates have not expired")
		}
		c.Tsbup(t, "stop")
		refused(t, c.Try("tsbup", "status"), 1, "is stopped")
		expectClosed(t, open)
		// An engine that restarts must leave it stopped.
		expect(t, c.Run(t, "docker", "inspect", controlPlane, "--format", "{{.HostConfig.RestartPolicy.Name}}"), "no")
		for range 2 { // The engine hands out the lowest free addresses, which were the nodes'.
			squatter := c.Run(t, "docker", "run", "--detach", "--network", "kind", "--entrypoint", "sleep", postgresImage, "infinity")
			defer c.Run(t, "docker", "rm", "--force", "--volumes", squatter)
		}
		c.Tsbup(t, "start")
		if address() == before {
			t.Fatal("the node has its old address")
		}
		expect(t, c.Kubectl(t, "get", "endpointslice", "kubernetes", "-o", "jsonpath={.endpoints[*].addresses[*]}"), address())
		intact(t)
	})

	t.Run("another build upgrades it and an older one is refused", func(t *testing.T) {
		images := func() string {
			return c.Kubectl(t, "get", "deployments,daemonsets", "-A", "-l", "app.kubernetes.io/part-of=tsbup", "-o", "jsonpath={..image}")
		}
		old, _, _ := strings.Cut(images(), " ")
		c.Run(t, harness.OtherBuild(t), "start")
		if now := images(); strings.Contains(now, old) {
			t.Errorf("%s is still among %s", old, now)
		}
		current, _, _ := strings.Cut(images(), " ")
		for _, node := range []string{controlPlane, worker} {
			expect(t, c.Run(t, "docker", "exec", node, "ctr", "--namespace=k8s.io", "images", "list", "--quiet", "name~=tsbup.invalid"), current)
		}
		intact(t)

		const settings = "configmap/tsbup"
		saved := c.Kubectl(t, "get", settings, "-n", "kube-system", "-o", `jsonpath={.data.settings\.yaml}`)
		save := func(text string) {
			c.Kubectl(t, "patch", settings, "-n", "kube-system", "-p", fmt.Sprintf(`{"data": {"settings.yaml": %q}}`, text))
		}
		defer save(saved)
		save(saved[:strings.Index(saved, "version:")] + "version: v999.0.0")
		before := releases(t, c)
		refused(t, c.Try("tsbup", "start"), 1, "the cluster has tsbup v999.0.0")
		expect(t, releases(t, c), before)
	})

	t.Run("a catalog that is down is named and repaired", func(t *testing.T) {
		c.Tsbup(t, "start")
		before := releases(t, c)
		c.Kubectl(t, "delete", "deployment", "-n", "service-catalog", "catalog-apiserver", "--cascade=foreground")
		for _, command := range []string{"status", "doctor"} {
			refused(t, c.Try("tsbup", command), 1, "APIService v1beta1.servicecatalog.k8s.io is unavailable")
		}
		c.Tsbup(t, "start")
		expect(t, releases(t, c), before)
		intact(t)
	})

	t.Run("expired certificates are renewed", func(t *testing.T) {
		for namespace, service := range map[string]string{"service-catalog": "catalog-apiserver", "template-service-broker": "template-service-broker"} {
			expired, err := pki.Issue([]string{service + "." + namespace + ".svc"}, time.Now().AddDate(-10, 0, 0))
			if err != nil {
				t.Fatal(err)
			}
			for key, data := range expired {
				c.Kubectl(t, "patch", "secret", "-n", namespace, service+"-tls", "-p", fmt.Sprintf(`{"data": {%q: %q}}`, key, base64.StdEncoding.EncodeToString(data)))
			}
		}
		refused(t, c.Try("tsbup", "status"), 1, "certificate has expired")
		c.Tsbup(t, "start")
		intact(t)
	})

	t.Run("a component that cannot work fails the start", func(t *testing.T) {
		const value = "template-service-broker.broker."
		refused(t, c.Try("tsbup", "start", "--set", value+"image=absent.invalid/broker:1"), 1, "cannot start: Err")
		refused(t, c.Try("tsbup", "start", "--set", value+"image=null,"+value+"components={registration}", "--timeout", "30s"), 1, "timed out", "TemplateBroker")
		c.Tsbup(t, "start", "--set", value+"components=null")
		intact(t)
	})

	t.Run("components are turned off and on", func(t *testing.T) {
		refused(t, c.Try("tsbup", "disable", "template-service-broker"), 1, "default/postgresql", "--force")
		c.Tsbup(t, "disable", "template-service-broker", "--force")
		expect(t, c.Kubectl(t, "get", "clusterservicebrokers,clusterserviceclasses,serviceinstances,templatebrokers,statefulsets", "-o", "name"), "")

		c.Tsbup(t, "enable", "template-service-broker")
		expect(t, c.Kubectl(t, "get", "clusterserviceclasses", "-o", "name"), "")
		c.Kubectl(t, "wait", "--for=condition=Ready", "--timeout=0", "clusterservicebroker/template-service-broker")

		c.Tsbup(t, "disable", "service-catalog")
		c.Tsbup(t, "start")
		expect(t, releases(t, c), []release{})
		c.Kubectl(t, "api-resources")
		c.Kubectl(t, "create", "namespace", "short-lived")
		c.Kubectl(t, "delete", "namespace", "short-lived", "--timeout=2m")

		c.Tsbup(t, "enable", "starter-templates")
		mentions(t, c.Tsbup(t, "catalog"), "postgresql")
	})
}

func writeTestFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func mentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func refused(t *testing.T, result harness.Result, status int, wanted ...string) {
	t.Helper()
	mentions(t, result.String(), append(wanted, fmt.Sprint("\nexit status ", status))...)
}
