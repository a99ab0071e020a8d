//go:build e2e

package harness

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/tsbup/tsbup/internal/cluster/node"
)

// NodeImage returns the image that tsbup makes its nodes of. kind's own default is another.
func NodeImage() string { return cmp.Or(os.Getenv("TSBUP_IMAGE"), node.DefaultImage) }

// NeedLinux skips t on any other system.
func NeedLinux(t testing.TB, why string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("this needs Linux:", why)
	}
}

// BootSlowly gives all nodes from now on the image that announces itself seconds before its systemd
// starts, where hack/dev has built one. kindest/node does the same, by a narrower margin.
func BootSlowly() {
	if image := os.Getenv("E2E_SLOW_BOOT_IMAGE"); image != "" {
		_ = os.Setenv("TSBUP_IMAGE", image) // Only a malformed name is refused.
	}
}

var promptImage = os.Getenv("TSBUP_IMAGE")

// BootingPromptly returns c with the node image that [BootSlowly] replaces.
func (c Cluster) BootingPromptly() Cluster {
	c.Env = append(slices.Clone(c.Env), "TSBUP_IMAGE="+promptImage)
	return c
}
