//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

// These tests run what users get, which hack/build-shipped makes, from outside the checkout.
// Each of them does double duty, because a cluster is the costly part.

func TestTheArchivesBinaryRunsTheExamplesTests(t *testing.T) {
	harness.NeedLinux(t, "only the Linux archive is built")
	c := harness.Own(t)
	unpacked, scratch := t.TempDir(), t.TempDir()
	c.Run(t, "sh", "-ec", `cd "$0"; sha256sum --check --ignore-missing checksums.txt; tar -xzf tsbup_linux_$(go env GOARCH).tar.gz -C "$1"`,
		harness.Path("dist"), unpacked)
	if _, err := os.Stat(filepath.Join(unpacked, "completions", "tsbup.bash")); err != nil {
		t.Error(err)
	}

	copyExample(t, c.Dir)
	c.Env = []string{"TMPDIR=" + scratch}
	if out := c.Run(t, filepath.Join(unpacked, "tsbup"), "run", "--skip", "manifests", "--", "go", "test", "-count=1", "-vet=off", "./..."); !strings.HasPrefix(out, "ok") {
		t.Errorf("the output is not go test's alone:\n%s", out)
	}
	expectNoTrace(t, c, scratch)
}

func TestAPlainGoInstallStartsACluster(t *testing.T) {
	c := harness.Own(t)
	binary, scratch, diagnostics := filepath.Join(t.TempDir(), "tsbup"), t.TempDir(), t.TempDir()
	c.Run(t, "cp", harness.Path("bin", "installed", "tsbup"), binary)
	if settings := c.Run(t, "go", "version", "-m", binary); !strings.Contains(settings, "CGO_ENABLED=1") {
		t.Fatalf("it was built without cgo:\n%s", settings)
	}

	c.Env = []string{"TMPDIR=" + scratch}
	t.Cleanup(func() {
		c.Run(t, "sh", "-c", `kind get clusters | grep "^$TSBUP_NAME-" | xargs -r kind delete clusters`)
	})
	result := c.Try(binary, "run", "--retain", "--diagnostics", diagnostics, "--", "sh", "-c", `"$0" start && "$0" catalog && exit 3`, binary)
	if result.Status != 3 || !strings.Contains(result.Stdout, "postgresql") {
		t.Fatalf("want the catalog, and the command's own status:\n%s", result)
	}
	if saved := c.Run(t, "find", diagnostics, "-type", "f", "-size", "+0"); saved == "" {
		t.Error("no diagnostics were saved")
	}

	kept := regexp.MustCompile(`Cluster (\S+) is kept, with its kubeconfig in (\S+)\. `).FindStringSubmatch(result.Stderr)
	if kept == nil {
		t.Fatalf("the cluster is not named:\n%s", result)
	}
	name, kubeconfig := kept[1], kept[2]
	expect(t, c.Run(t, "find", kubeconfig, "-perm", "600"), kubeconfig)
	mentions(t, c.Kubectl(t, "--kubeconfig", kubeconfig, "get", "nodes"), name)
	c.Run(t, binary, "delete", "--name", name)
	must(t, os.RemoveAll(filepath.Dir(kubeconfig)))
	expectNoTrace(t, c, scratch)
}

// expectNoTrace checks that "tsbup run" left no cluster and no temporary file, and never wrote the user's kubeconfig.
func expectNoTrace(t *testing.T, c harness.Cluster, tmp string) {
	t.Helper()
	expect(t, c.Run(t, "docker", "ps", "--all", "--quiet", "--filter", "name="+c.Name), "")
	expect(t, c.Run(t, "find", tmp, "-mindepth", "1"), "")
	if _, err := os.Stat(c.Kubeconfig); err == nil {
		t.Error("the user's kubeconfig was written")
	}
}
