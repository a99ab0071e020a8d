package image

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/tsbup/tsbup/internal/failure"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func imageOf(t *testing.T, binary string, architectures ...string) *Image {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux programs to pack")
	}
	t.Setenv("TSBUP_BINARY", binary)
	return must(New(t.Context(), architectures...))
}

func unpack(t *testing.T, img v1.Image) string {
	t.Helper()
	root := t.TempDir()
	for files := tar.NewReader(mutate.Extract(img)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return root
		}
		path := filepath.Join(root, must(header, err).Name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, must(io.ReadAll(files)), header.FileInfo().Mode()))
	}
}

func TestADynamicProgramGetsItsLoaderAndLibraries(t *testing.T) {
	built := imageOf(t, "/bin/sh", runtime.GOARCH)
	root := unpack(t, must(tarball.Image(func() (io.ReadCloser, error) { return built.Archive(), nil }, nil)))
	loader := must(executable(t.Context(), "/bin/sh"))[1].path
	out := must(exec.Command(root+loader, "--library-path", root+libraryDir, "--list", root+entrypoint).Output())
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, "=>") && !strings.Contains(line, "=> "+root) {
			t.Errorf("not from the image: %s", line)
		}
	}
}

func TestTheTagFollowsTheBuild(t *testing.T) {
	tag := func(binary string) string { return imageOf(t, binary, "amd64").Reference("r") }
	self := must(os.Executable())
	if first, again, other := tag(self), tag(self), tag("/bin/sh"); first != again || first == other {
		t.Errorf("got %s and %s for one build, and %s for another", first, again, other)
	}
}

func TestAReleaseUsesTheBuildThatItCarries(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte("program")))
	must(0, w.Close())
	carried := fstest.MapFS{"embedded/tsbup-linux-arm64.gz": {Data: packed.Bytes()}}
	files, ok := unpacked(carried, "arm64")
	if !ok {
		t.Fatal("the arm64 build was not found")
	}
	if content, size, err := files[0].open(); err != nil || size != 7 || string(must(io.ReadAll(content))) != "program" {
		t.Error("the arm64 build was not unpacked:", err)
	}
	if _, ok := unpacked(carried, "amd64"); ok {
		t.Error("the arm64 build was used for amd64")
	}
}

func TestWithoutALinuxBuildOrGoItSaysWhatToInstall(t *testing.T) {
	t.Setenv("TSBUP_BINARY", "")
	t.Setenv("PATH", t.TempDir())
	_, err := New(t.Context(), "riscv64")
	if hints := strings.Join(failure.Hints(err), ""); !strings.Contains(hints, "install Go") || !strings.Contains(hints, "GOARCH=riscv64") {
		t.Errorf("got %v, with hints %q", err, hints)
	}
}

func TestAPushHasEachArchitectureAndHappensOnce(t *testing.T) {
	var writes atomic.Int32
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			writes.Add(1)
		}
		store.ServeHTTP(w, r)
	}))
	defer server.Close()
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	repository := server.Listener.Addr().String() + "/me/tsbup"
	built := imageOf(t, "/bin/sh", "amd64", "arm64")

	must(0, built.Push(t.Context(), repository))
	pulled := must(remote.Image(must(name.NewTag(built.Reference(repository))), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: "arm64"})))
	if config := must(pulled.ConfigFile()); config.Architecture != "arm64" || config.Config.User != "65532:65532" {
		t.Errorf("got %+v", config)
	}
	must(os.Stat(unpack(t, pulled) + entrypoint))

	writes.Store(0)
	if must(0, built.Push(t.Context(), repository)); writes.Load() > 0 {
		t.Error("the image was pushed again")
	}
}
