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
	c.Kind(t, "create", "cluster", "--name", c.Name, "--image", os.Getenv("TSBUP_IMAGE"), "--wait", "5m")
	c.Kubectl(t, "wait", "--for=condition=Ready", "nodes", "--all")
	c.Tsbup(t, "pull")
	c.Kind(t, "load", "docker-image", "--name", c.Name, postgresImage)
	c.Kubectl(t, "apply", "-f", harness.Path("e2e", "testdata", "plain-cluster.yaml"))
	c.Kubectl(t, "wait", "--for=condition=Ready", "pod/server", "--timeout=3m")

	for _, args := range [][]string{{"start"}, {"stop"}, {"delete", "--yes"}} {
		if result := c.Try("tsbup", args...); result.Status == 0 || !strings.Contains(result.Stderr, c.Name) {
			t.Errorf("want a refusal that names the cluster, got:\n%s", result)
		}
	}

	if got := c.Script(t, postgresImage, "", `psql postgres://postgres:example@server/postgres -Atc 'SELECT 1'`); got != "1" {
		t.Errorf("the query gave %q, want 1", got)
	}
}
