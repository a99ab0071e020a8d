//go:build e2e

package harness

import (
	"debug/elf"
	"os"
	"path/filepath"
	"testing"
)

// OtherBuild returns a copy of [Binary] under another build ID, which a cluster takes as an upgrade.
func OtherBuild(t testing.TB) string {
	t.Helper()
	NeedLinux(t, "the build ID is changed in an ELF file")
	program, err := elf.Open(Binary())
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	data, err := os.ReadFile(Binary())
	if err != nil {
		t.Fatal(err)
	}
	const noteHeader = 16
	copy(data[program.Section(".note.go.buildid").Offset+noteHeader:], "other")
	path := filepath.Join(t.TempDir(), "tsbup")
	if err := os.WriteFile(path, data, 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// FirstRelease returns c with tsbup's first release, which hack/build-released leaves in bin/, as "tsbup".
// Its nodes must not boot slowly; see [Cluster.BootingPromptly].
func (c Cluster) FirstRelease() Cluster {
	c.binary = Path("bin", "released", "tsbup")
	return c
}
