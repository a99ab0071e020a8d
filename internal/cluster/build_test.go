//go:build linux

package cluster

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/project"
)

func TestOnlyAStartBuildsAndAFailedBuildComesBeforeAnyNode(t *testing.T) {
	engine := fakeEngine(t)
	t.Setenv("PATH", os.Getenv("PATH")+":/bin:/usr/bin")
	engine.Set(func() { engine.Images["node:1"] = image.InspectResponse{ID: "node:1"} })
	dir := t.TempDir()
	opts := Options{Settings: config.Settings{NodeImage: "node:1"}, File: filepath.Join(dir, config.FileName)}
	if err := os.WriteFile(opts.File, []byte(`images: [{name: shop, command: 'echo >ran; echo "no rule for $IMAGE"; exit 2'}]`), 0o600); err != nil {
		t.Fatal(err)
	}

	found, err := Diff(t.Context(), opts)
	if err != nil || !slices.Contains(found.Changes, project.LoadedImage("shop")) {
		t.Errorf("a diff: got %+v, %v", found, err)
	}
	if images, err := neededImages(t.Context(), opts); err != nil || slices.Contains(images, "shop") {
		t.Errorf("a pull: got %q, %v", images, err)
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("the command has run")
	}

	if _, err := Start(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "no rule for shop") {
		t.Errorf("a start: got %v", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err != nil {
		t.Errorf("the command did not run in the project's folder: %v", err)
	}
	if changes := engine.Changes(); len(changes) > 0 {
		t.Errorf("the engine was changed: %q", changes)
	}
}
