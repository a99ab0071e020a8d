//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestTheNodeHasWhatWasLoadedLast(t *testing.T) {
	c := harness.Shared(t)
	// expectInNode compares the ID under which the kubelet finds an image.
	expectInNode := func(t *testing.T, name string, image v1.Image) {
		t.Helper()
		id, err := image.ConfigName()
		check(t, err)
		mentions(t, c.Run(t, "docker", "exec", c.Name+"-control-plane", "crictl", "inspecti", name), `"id": "`+id.String())
	}
	archive := func(t *testing.T, name string, image v1.Image) string {
		path := filepath.Join(t.TempDir(), "image.tar")
		check(t, crane.Save(image, name, path))
		return path
	}
	inEngine := func(t *testing.T, name string, image v1.Image) {
		c.Run(t, "docker", "load", "--input", archive(t, name, image))
		t.Cleanup(func() { c.Run(t, "docker", "image", "rm", name) })
	}

	t.Run("when an archive took the name in between", func(t *testing.T) {
		const name = "e2e-loaded:twice"
		built, other := imageFor(t, runtime.GOARCH), imageFor(t, runtime.GOARCH)
		inEngine(t, name, built)
		c.Tsbup(t, "load", name)
		c.Tsbup(t, "load", archive(t, name, other))
		expectInNode(t, name, other)
		c.Tsbup(t, "load", name)
		expectInNode(t, name, built)
	})

	t.Run("when it is for an architecture that the engine emulates", func(t *testing.T) {
		const name = "e2e-loaded:foreign"
		foreign := imageFor(t, "riscv64")
		inEngine(t, name, foreign)
		c.Tsbup(t, "load", name)
		expectInNode(t, name, foreign)
	})

	// Docker's containerd store saves an image so.
	t.Run("when its archive lists platforms that it lacks", func(t *testing.T) {
		const name = "docker.io/library/e2e-loaded:partial"
		native, absent := imageFor(t, runtime.GOARCH), imageFor(t, "386")
		dir := t.TempDir()
		path, err := layout.Write(dir, empty.Index)
		check(t, err)
		check(t, path.AppendIndex(mutate.AppendManifests(empty.Index,
			mutate.IndexAddendum{Add: native, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: runtime.GOARCH}}},
			mutate.IndexAddendum{Add: absent, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: "386"}}},
		), layout.WithAnnotations(map[string]string{"io.containerd.image.name": name})))
		digest, err := absent.Digest()
		check(t, err)
		check(t, os.Remove(filepath.Join(dir, "blobs", digest.Algorithm, digest.Hex)))

		file := filepath.Join(t.TempDir(), "image.tar")
		c.Run(t, "tar", "-cf", file, "-C", dir, "oci-layout", "index.json", "blobs")
		c.Tsbup(t, "load", file)
		expectInNode(t, name, native)
	})
}

// imageFor returns an image unlike any other.
func imageFor(t *testing.T, architecture string) v1.Image {
	image, err := random.Image(64, 1)
	check(t, err)
	config, err := image.ConfigFile()
	check(t, err)
	config.OS, config.Architecture = "linux", architecture
	image, err = mutate.ConfigFile(image, config)
	check(t, err)
	return image
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
