package node

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func TestPodmansVolumesGoWithTheirClusterEvenIfTheNodeWentFirst(t *testing.T) {
	fake := enginetest.New(t)
	fake.AsPodman(t)
	fake.AddNode("a", "control-plane", owned)
	fake.Volumes = map[string]map[string]string{
		"of-the-node":    {"a-control-plane": "true"},
		"of-a-gone-node": {"a-worker2": "true"},
		"of-a-namesake":  {"a-worker-control-plane": "true"},
		"unlabelled":     nil,
	}
	if err := open(t).Delete(t.Context()); err != nil {
		t.Fatal(err)
	}
	fake.Set(func() {
		if left := slices.Sorted(maps.Keys(fake.Volumes)); !slices.Equal(left, []string{"of-a-namesake", "unlabelled"}) {
			t.Errorf("%q are left", left)
		}
	})
}

func TestOnlyPodmanOnWindowsMarksANodeWithARealFile(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	for _, c := range []struct {
		goos, command string
		wantFile      bool
	}{{"windows", "podman", true}, {"windows", "docker", false}, {"darwin", "podman", false}} {
		kind := parse(t, config.Settings{Mounts: []string{"/src:/src"}}).Config("a")
		if err := adaptMarks(kind, c.goos, c.command); err != nil {
			t.Fatal(err)
		}
		mounts := kind.Nodes[0].ExtraMounts
		source, err := os.Stat(mounts[1].HostPath)
		if err != nil || source.Mode().IsRegular() != c.wantFile || mounts[0].HostPath != filepath.Clean("/src") {
			t.Errorf("%+v: got %+v, %v", c, mounts, err)
		}
	}
}
