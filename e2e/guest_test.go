//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestInstallingInAClusterOfAnotherMake(t *testing.T) {
	c := harness.Own(t)
	c.Kind(t, "create", "cluster", "--name", c.Name, "--image", harness.NodeImage())
	repository := localRegistry(t, c) + "/me/tsbup"
	for _, command := range []string{"start", "stop", "delete"} {
		refused(t, c.Try("tsbup", command), 1, "not made by tsbup")
	}
	c.Env = []string{"TSBUP_CONTEXT=kind-" + c.Name}
	refused(t, c.Try("tsbup", "start"), 2, "--registry")

	const occupant = `{"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1beta1.servicecatalog.k8s.io"},
		"spec": {"group": "servicecatalog.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 1, "versionPriority": 1, "service": {"namespace": "catalog", "name": "upstream"}}}`
	c.Input(t, occupant, "kubectl", "create", "-f", "-")
	refused(t, c.Try("tsbup", "start", "--registry", repository), 1, "already serves servicecatalog.k8s.io/v1beta1, from the Service catalog/upstream")
	c.Tsbup(t, "delete")
	c.Input(t, occupant, "kubectl", "delete", "-f", "-")

	c.Tsbup(t, "start", "--registry", repository)
	expect(t, c.Kubectl(t, "get", "persistentvolumeclaims", "-n", "service-catalog", "-o", "jsonpath={.items[*].status.phase}"), "Bound")
	mentions(t, c.Kubectl(t, "get", "pods", "-n", "service-catalog", "-o", "jsonpath={..imageID}"), repository)
	loadWithoutTsbup(t, c, postgresImage)
	c.Tsbup(t, "start", "--with", "postgresql")
	expect(t, c.Script(t, postgresImage, "postgresql", `psql "$uri" -Atc 'SELECT 1'`), "1")
	c.Tsbup(t, "status")

	// The command's own tsbup, too, has to take the cluster as a guest.
	unpicked := c
	unpicked.Env = nil
	expect(t, unpicked.Tsbup(t, "exec", "--context", "kind-"+c.Name, "--", "sh", "-ec", `tsbup status >&2; psql "$POSTGRESQL_URI" -Atc 'SELECT 2'`), "2")

	c.Tsbup(t, "delete", "--yes")
	expect(t, releases(t, c), []release{})
	expect(t, c.Kubectl(t, "get", "statefulsets,secrets", "-o", "name"), "")
	expectVacated(t, c)
	c.Tsbup(t, "delete", "--yes")

	t.Run("replicas share an outside etcd, and one controller leads", func(t *testing.T) {
		controlPlane := c.Name + "-control-plane"
		c.Kubectl(t, "create", "namespace", "service-catalog")
		c.Run(t, "docker", "exec", controlPlane, "sh", "-ec", `cd /etc/kubernetes/pki
			kubectl --kubeconfig ../admin.conf -n service-catalog create secret generic etcd \
				--from-file etcd/ca.crt --from-file tls.crt=apiserver-etcd-client.crt --from-file tls.key=apiserver-etcd-client.key`)
		address := c.Kubectl(t, "get", "pod", "-n", "kube-system", "etcd-"+controlPlane, "-o", "jsonpath={.status.podIP}")
		c.Tsbup(t, "start", "--registry", repository, "--set", "service-catalog.etcd.servers={https://"+address+":2379}",
			"--set", "service-catalog.etcd.tlsSecret=etcd", "--set", "service-catalog.replicas=2")

		catalog := c
		catalog.Namespace = "service-catalog"
		expect(t, catalog.Kubectl(t, "get", "persistentvolumeclaims,deployments", "-o", "jsonpath={.items[*].spec.replicas}"), "2 2")
		leader := func() string {
			pod, _, _ := strings.Cut(catalog.Kubectl(t, "get", "leases", "-o", "jsonpath={.items[0].spec.holderIdentity}"), "_")
			return pod
		}
		first := leader()
		catalog.Kubectl(t, "delete", "pod", first)
		c.Tsbup(t, "provision", "db", "--class", "postgresql", "--bind")
		if leader() == first {
			t.Errorf("%s still leads", first)
		}
	})

	t.Run("delete works while the catalog is down", func(t *testing.T) {
		c.Kubectl(t, "delete", "deployment", "-n", "service-catalog", "catalog-apiserver", "--cascade=foreground")
		refused(t, c.Try("tsbup", "delete", "--yes"), 0, "stays behind")
		c.Kubectl(t, "api-resources")
		c.Kubectl(t, "get", "statefulset", "db")
		c.Kubectl(t, "delete", "customresourcedefinition", "templateinstances.template.openshift.io", "--timeout=2m") // It stayed for db.
		c.Kubectl(t, "delete", "namespace", "service-catalog", "--wait=false")                                        // The user's own, this time.
		expectVacated(t, c)
	})
}

func expectVacated(t *testing.T, c harness.Cluster) {
	t.Helper()
	harness.Eventually(t, func() error {
		left := c.Kubectl(t, "get", "namespaces,customresourcedefinitions,apiservices,clusterroles", "-o", "name")
		if trace := regexp.MustCompile(`.*(service-?catalog|template-service-broker|template\.openshift|tsbup).*`).FindAllString(left, -1); trace != nil {
			return fmt.Errorf("left behind: %s", strings.Join(trace, ", "))
		}
		return nil
	})
}

// localRegistry serves a registry on loopback for tsbup, and on the engine's
// bridge for the node, which is told that the two are the same. It returns its address.
func localRegistry(t *testing.T, c harness.Cluster) string {
	controlPlane := c.Name + "-control-plane"
	server := &http.Server{Handler: registry.New(registry.Logger(log.New(io.Discard, "", 0)))}
	t.Cleanup(func() { _ = server.Close() })
	listen := func(host string) string {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
		if err != nil {
			t.Fatal(err)
		}
		go server.Serve(listener) //nolint:errcheck // It ends with an error when it is closed.
		return listener.Addr().String()
	}
	outside := listen("127.0.0.1")
	inside := listen(gateway(t, c))
	c.Input(t, fmt.Sprintf("[host.%q]", "http://"+inside),
		"docker", "exec", "-i", controlPlane, "install", "-D", "/dev/stdin", "/etc/containerd/certs.d/"+outside+"/hosts.toml")
	return outside
}
