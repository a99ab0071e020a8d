//go:build e2e

package harness

import (
	"cmp"
	"os"
	"runtime"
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
