//go:build e2e

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/e2e/harness"
)

// TestFromStartToAQueryAndBack walks the main path. Each step builds on the ones before it.
func TestFromStartToAQueryAndBack(t *testing.T) {
	c := harness.Own(t)
	instances := []string{"db", "applied"}
	step := func(name string, run func(*testing.T)) {
		if !t.Run(name, run) {
			t.FailNow()
		}
	}

	step("a database can be ordered straight after start", func(t *testing.T) {
		startWhileTheUserSwitchesContext(t, c)
		c.Kubectl(t, "apply", "-f", harness.Path("e2e", "testdata", "postgresql.yaml"))
		c.Tsbup(t, "provision", "db", "--class", "postgresql", "--bind")
		c.Kubectl(t, "wait", "--for=condition=Ready", "servicebinding/applied", "--timeout=3m")
	})

	step("tsbup made the volume of its own order beforehand", func(t *testing.T) {
		// A claim that is left to the provisioner is annotated with its name.
		expect(t, c.Kubectl(t, "get", "persistentvolumeclaim", "db-data", "-o", `jsonpath={.status.phase}{.metadata.annotations.volume\.kubernetes\.io/storage-provisioner}`), "Bound")
	})

	step("the components are registered and deployed", func(t *testing.T) {
		const apiService = "apiservice/v1beta1.servicecatalog.k8s.io"
		expect(t, c.Kubectl(t, "get", apiService, "-o", `jsonpath={.status.conditions[?(@.type=="Available")].status} {.spec.service.port}{.spec.insecureSkipTLSVerify}`), "True 443")
		if c.Kubectl(t, "get", apiService, "-o", "jsonpath={.spec.caBundle}") == "" {
			t.Error("the APIService has no caBundle")
		}
		expect(t, releases(t, c), []release{{"service-catalog", "1", "deployed"}, {"template-service-broker", "1", "deployed"}})
		expect(t, c.Kubectl(t, "get", "daemonset", "-n", "template-service-broker", "template-service-broker", "-o", "jsonpath={.status.numberReady}"), "1")
	})

	step("the controller reaches the catalog's server without the cluster's", func(t *testing.T) {
		harness.Eventually(t, func() error {
			if log := c.Kubectl(t, "logs", "-n", "service-catalog", "deployment/catalog-controller"); !strings.Contains(log, "server directly") {
				return fmt.Errorf("its log does not say so:\n%s", log)
			}
			return nil
		})
	})

	step("a pod queries with nothing but the Secret", func(t *testing.T) {
		for _, name := range instances {
			expect(t, c.Kubectl(t, "get", "secret", name, "-o", "go-template={{range $key, $_ := .data}}{{$key}} {{end}}"),
				"database host password port provider type uri username")
			expect(t, c.Script(t, postgresImage, name, `
				psql "$uri" -Atc 'SELECT 1'
				PGPASSWORD=$password psql -h "$host" -p "$port" -U "$username" "$database" -Atc 'SELECT 2'`), "1\n2")
		}
	})

	step("a second start changes nothing", func(t *testing.T) {
		state := func() []any {
			return []any{releases(t, c), c.Kubectl(t, "get", "pods", "-A", "--field-selector=status.phase=Running,spec.restartPolicy=Always", "-o",
				`jsonpath={range .items[*]}{.metadata.name} {.status.containerStatuses[*].containerID}{"\n"}{end}`)}
		}
		before := state()
		c.Tsbup(t, "start")
		expect(t, state(), before)
	})

	step("instances and Secrets outlive the catalog's pods", func(t *testing.T) {
		state := func() string {
			return c.Kubectl(t, "get", "serviceinstances,servicebindings,secrets", "-o",
				`jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.uid} {.data} {.status.conditions[*].status}{"\n"}{end}`)
		}
		before := state()
		c.Kubectl(t, "delete", "pods", "--all", "-n", "service-catalog")
		harness.Eventually(t, func() error { return c.Try("tsbup", "status").Err() })
		expect(t, state(), before)
	})

	step("no password is in a log, an event, a status or an export", func(t *testing.T) {
		export := t.TempDir()
		c.Tsbup(t, "logs", "--export", export)
		expect(t, c.Run(t, "find", export, c.Kubeconfig, "-type", "f", "!", "-perm", "600"), "")
		seen := c.Kubectl(t, "get", "events,serviceinstances,servicebindings,templateinstances,pods", "-A", "-o", "yaml") +
			c.Tsbup(t, "describe", "binding", "db") + c.Tsbup(t, "describe", "instance", "db") +
			c.Run(t, "find", export, "-type", "f", "-exec", "cat", "{}", "+")
		var secret corev1.Secret
		decode(t, c.Kubectl(t, "get", "secret", "db", "-o", "json"), &secret)
		if strings.Contains(seen, string(secret.Data["password"])) {
			t.Error("the generated password was found")
		}
	})

	step("unbind and deprovision leave nothing", func(t *testing.T) {
		for _, name := range instances {
			c.Tsbup(t, "unbind", name)
			c.Tsbup(t, "deprovision", name)
		}
		left := c.Kubectl(t, "get", "all,secrets,configmaps,persistentvolumeclaims,templateinstances", "-o", "name")
		expect(t, slices.Sorted(strings.FieldsSeq(left)), []string{"configmap/kube-root-ca.crt", "service/kubernetes"})
		// tsbup made one of the volumes, and the provisioner the other.
		c.Kubectl(t, "wait", "--for=delete", "persistentvolumes", "--all", "--timeout=2m")
		expect(t, c.Run(t, "docker", "exec", c.Name+"-control-plane", "ls", "/var/local-path-provisioner"), "")
	})

	step("delete removes the node, its volume and its context with the catalog down and a container frozen, and can be repeated", func(t *testing.T) {
		volume := c.Run(t, "docker", "inspect", c.Name+"-control-plane", "--format", "{{range .Mounts}}{{.Name}}{{end}}")
		c.Kubectl(t, "delete", "deployment", "-n", "service-catalog", "catalog-apiserver", "--cascade=foreground")
		c.Run(t, "docker", "exec", c.Name+"-control-plane", "sh", "-c", `ctr --namespace k8s.io task pause "$(crictl ps --quiet --name kube-proxy)"`)
		c.Tsbup(t, "delete", "--yes")
		expect(t, c.Run(t, "docker", "ps", "--all", "--quiet", "--filter", "name="+c.Name), "")
		expect(t, c.Run(t, "docker", "volume", "ls", "--quiet", "--filter", "name="+volume), "")
		if kubeconfig, _ := os.ReadFile(c.Kubeconfig); strings.Contains(string(kubeconfig), c.Name) {
			t.Errorf("the kubeconfig still names %s", c.Name)
		}
		c.Tsbup(t, "delete", "--yes")
	})
}

// startWhileTheUserSwitchesContext is a plain start, beside two other contexts that must get no request.
func startWhileTheUserSwitchesContext(t *testing.T, c harness.Cluster) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another context got %s %s", r.Method, r.URL)
	}))
	defer other.Close()
	writeTestFile(t, c.Kubeconfig, fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: home, clusters: [{name: other, cluster: {server: %q}}],
		contexts: [{name: home, context: {cluster: other}}, {name: work, context: {cluster: other, namespace: team}}]}`, other.URL))

	start := c.Command("tsbup", "start", "--progress", "json")
	progress, err := start.StderrPipe()
	must(t, err)
	must(t, start.Start())
	var switched bool
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		t.Log(lines.Text())
		if !switched && strings.Contains(lines.Text(), `"step":"nodes"`) {
			switched = c.Try("kubectl", "config", "use-context", "work").Err() == nil
		}
	}
	must(t, start.Wait())
	expect(t, switched, true)
	expect(t, c.Kubectl(t, "config", "view", "-o", "jsonpath={.current-context}: {.contexts[*].name}"), fmt.Sprintf("kind-%s: home kind-%[1]s work", c.Name))
}

type release struct{ Name, Revision, Status string }

func releases(t *testing.T, c harness.Cluster) []release {
	t.Helper()
	var list []release
	decode(t, c.Run(t, "helm", "list", "--all", "--all-namespaces", "-o", "json"), &list)
	return list
}

func decode(t *testing.T, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
