//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/tsbup/tsbup/e2e/harness"
	"github.com/tsbup/tsbup/internal/node"
)

func TestInstallingInAClusterOfAnotherMake(t *testing.T) {
	c := harness.Own(t)
	c.Kind(t, "create", "cluster", "--name", c.Name, "--image", cmp.Or(os.Getenv("TSBUP_IMAGE"), node.DefaultImage))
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
	c.Kind(t, "load", "docker-image", postgresImage, "--name", c.Name)
	c.Tsbup(t, "start", "--with", "postgresql")
	expect(t, c.Script(t, postgresImage, "postgresql", `psql "$uri" -Atc 'SELECT 1'`), "1")
	c.Tsbup(t, "status")

	c.Tsbup(t, "delete", "--yes")
	expect(t, releases(t, c), []release{})
	expect(t, c.Kubectl(t, "get", "statefulsets,secrets", "-o", "name"), "")
	harness.Eventually(t, func() error {
		left := c.Kubectl(t, "get", "namespaces,customresourcedefinitions,apiservices,clusterroles", "-o", "name")
		if trace := regexp.MustCompile(`.*(service-?catalog|template-service-broker|template\.openshift|tsbup).*`).FindAllString(left, -1); trace != nil {
			return fmt.Errorf("left behind: %s", strings.Join(trace, ", "))
		}
		return nil
	})
	c.Tsbup(t, "delete", "--yes")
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
	inside := listen(c.Run(t, "docker", "inspect", controlPlane, "--format", "{{.NetworkSettings.Networks.kind.Gateway}}"))
	c.Input(t, fmt.Sprintf("[host.%q]", "http://"+inside),
		"docker", "exec", "-i", controlPlane, "install", "-D", "/dev/stdin", "/etc/containerd/certs.d/"+outside+"/hosts.toml")
	return outside
}
