//go:build e2e

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

var (
	startAfterEdit = &series{name: "`start` after an edit of one manifest", unit: "s"}
	applyAfterEdit = &series{name: "`kubectl apply`, `rollout status`", unit: "s"}
)

// measureEdit changes a variable of one Deployment, and waits for its new pod.
func measureEdit(b *testing.B, c harness.Cluster) {
	manifest, err := os.ReadFile(harness.Path("e2e", "bench", "testdata", "web.yaml"))
	must(b, err)
	c.Tsbup(b, "load", "nginx:1.28.0")
	ours, peer := inNewNamespace(b, c, "started"), inNewNamespace(b, c, "rolled-out")
	ours.Dir = b.TempDir()
	file := filepath.Join(ours.Dir, "web.yaml")
	must(b, os.WriteFile(filepath.Join(ours.Dir, "tsbup.yaml"), []byte("manifests: [web.yaml]"), 0o600))
	for edit := range 4 {
		must(b, os.WriteFile(file, fmt.Appendf(nil, string(manifest), edit), 0o600))
		started := seconds(func() { ours.Tsbup(b, "start") })
		applied := seconds(func() {
			peer.Kubectl(b, "apply", "-f", file)
			peer.Kubectl(b, "rollout", "status", "deployment/web")
		})
		if edit > 0 {
			startAfterEdit.add(started)
			applyAfterEdit.add(applied)
		}
	}
	c.Kubectl(b, "delete", "deployments", "--all-namespaces", "--selector=app=web")
}
