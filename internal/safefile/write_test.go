//go:build unix

package safefile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func existing(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFileTakesTheNewModeAndKeepsItsOwner(t *testing.T) {
	path, owner := existing(t, "old"), os.Getuid()
	if os.Chown(path, 1234, -1) == nil { // As root.
		owner = 1234
	}
	if err := Write(path, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != 0o600 || uid != owner {
		t.Errorf("got mode %v and owner %d, want 0600 and %d", info.Mode(), uid, owner)
	}
}

func TestAFileWrittenInPlaceMayGrowOrShrink(t *testing.T) {
	path := existing(t, "old")
	for _, want := range []string{"something longer", "short", ""} {
		if err := overwrite(path, []byte(want)); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); string(got) != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
