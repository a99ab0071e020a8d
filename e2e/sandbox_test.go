//go:build e2e

package e2e

import (
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestTheSandboxExampleRunsAndLeavesNoCluster(t *testing.T) {
	c := harness.Own(t)
	c.Dir, c.Env = harness.Path("bootstrap"), []string{"TSBUP_BINARY=" + harness.Binary()}
	before := c.Kind(t, "get", "clusters")
	mentions(t, c.Run(t, "go", "test", "-count=1", "-vet=off", "-v", "-run", "ExampleSandbox"), "--- PASS: ExampleSandbox")
	expect(t, c.Kind(t, "get", "clusters"), before)
}
