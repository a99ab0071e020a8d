//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

const postgresImage = "postgres:17.6"

// This shows that the node image keeps kind's promises without tsbup, which every other test relies on.
func TestPlainKindClusterWorksAndTsbupLeavesItAlone(t *testing.T) {
	c := harness.Own(t)
	c.Kind(t, "create", "cluster", "--name", c.Name, "--image", harness.NodeImage(), "--wait", "5m")
	c.Kubectl(t, "wait", "--for=condition=Ready", "nodes", "--all")
	expect(t, podNetwork(t, c), kindnet)
	loadWithoutTsbup(t, c, postgresImage)
	c.Kubectl(t, "apply", "-f", harness.Path("e2e", "testdata", "plain-cluster.yaml"))
	c.Kubectl(t, "wait", "--for=condition=Ready", "pod/server", "--timeout=3m")

	for _, args := range [][]string{{"start"}, {"stop"}, {"delete", "--yes"}} {
		if result := c.Try("tsbup", args...); result.Status == 0 || !strings.Contains(result.Stderr, c.Name) {
			t.Errorf("want a refusal that names the cluster, got:\n%s", result)
		}
	}

	// In plain kind, a Service leads to a pod up to a second after that is ready.
	if got := c.Script(t, postgresImage, "", `until pg_isready --quiet --host server; do sleep 0.1; done
		psql postgres://postgres:example@server/postgres -Atc 'SELECT 1'`); got != "1" {
		t.Errorf("the query gave %q, want 1", got)
	}
}

// kindnetd overwrites its file, so pods that had their addresses by another would lose them to new pods.
func TestPodsGetTheirAddressesFromKindnetsStore(t *testing.T) {
	expect(t, podNetwork(t, harness.Shared(t)), kindnet)
}

const kindnet = "10-kindnet.conflist kindnet /run/cni-ipam-state"

// podNetwork returns each CNI file of c's node, with the name of its network and the store of its addresses.
func podNetwork(t *testing.T, c harness.Cluster) string {
	t.Helper()
	return c.Run(t, "docker", "exec", "--workdir", "/etc/cni/net.d", c.Name+"-control-plane",
		"sh", "-c", `jq --raw-output '[input_filename, .name, .plugins[0].ipam.dataDir] | join(" ")' *.conflist`)
}

func TestTheTestbedsNodeCannotChangeTheMachinesKernel(t *testing.T) {
	if !strings.HasPrefix(os.Getenv("TSBUP_IMAGE"), "tsbup-dev/") {
		t.Skip("the node image is not one that hack/dev built")
	}
	c := harness.Shared(t)
	inNode := func(command ...string) string {
		return c.Try("docker", append([]string{"exec", c.Name + "-control-plane"}, command...)...).Stdout
	}
	for _, folder := range []string{"/sys", "/proc/sys/fs", "/proc/sys/kernel", "/proc/sys/vm"} {
		if options := inNode("findmnt", "--noheadings", "--output", "vfs-options", "--mountpoint", folder); !strings.HasPrefix(options, "ro,") {
			t.Errorf("%s is mounted with %q, want it read-only", folder, options)
		}
	}
	for _, unit := range []string{"systemd-udevd", "console-getty", "systemd-binfmt", "systemd-modules-load", "systemd-sysctl"} {
		if state := inNode("systemctl", "is-enabled", unit); state != "masked" {
			t.Errorf("%s is %q, want it masked", unit, state)
		}
	}
}

// loadWithoutTsbup puts a public image in c's node, for the node's platform only. "kind load" asks
// for every platform, and Docker's containerd store lists some whose layers it never pulled.
func loadWithoutTsbup(t *testing.T, c harness.Cluster, image string) {
	t.Helper()
	c.Run(t, "bash", "-eo", "pipefail", "-c", `
		docker image inspect "$0" || docker pull "$0"
		docker save "$0" | docker exec --interactive "$1" ctr --namespace k8s.io images import -`, image, c.Name+"-control-plane")
}
