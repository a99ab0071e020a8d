package engine_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T) *engine.Engine {
	t.Helper()
	e, err := engine.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func TestTheEngineIsTheOneThatTheDockerCommandPicks(t *testing.T) {
	colima, desktop, variable := enginetest.New(t), enginetest.New(t), enginetest.New(t)
	dir := filepath.Join(os.Getenv("HOME"), ".docker")
	write(t, filepath.Join(dir, "config.json"), `{"currentContext": "colima"}`)
	for name, host := range map[string]string{"colima": colima.Host, "desktop": desktop.Host} {
		write(t, fmt.Sprintf("%s/contexts/meta/%x/meta.json", dir, sha256.Sum256([]byte(name))), fmt.Sprintf(`{"Endpoints": {"docker": {"Host": %q}}}`, host))
	}

	for _, c := range []struct{ context, host, want string }{
		{"", "", colima.Host},
		{"desktop", "", desktop.Host},
		{"desktop", variable.Host, variable.Host},
	} {
		t.Setenv("DOCKER_CONTEXT", c.context)
		t.Setenv("DOCKER_HOST", c.host)
		if got := connect(t).Host; got != c.want {
			t.Errorf("with DOCKER_CONTEXT=%s DOCKER_HOST=%s: got %s, want %s", c.context, c.host, got, c.want)
		}
	}
}

func TestPodmanIsFoundUnderEitherName(t *testing.T) {
	fake := enginetest.New(t)
	write(t, filepath.Join(fake.Bin, "podman"), "#!/bin/sh\necho "+fake.Host)
	t.Setenv("CONTAINER_HOST", "")
	for _, c := range []struct{ docker, provider, want string }{
		{"podman version 5.0", "", "podman"},
		{"Docker version 28.0", "", "docker"},
		{"Docker version 28.0", "podman", "podman"},
	} {
		write(t, filepath.Join(fake.Bin, "docker"), "#!/bin/sh\necho "+c.docker)
		t.Setenv("KIND_EXPERIMENTAL_PROVIDER", c.provider)
		if got := connect(t); got.Command != c.want || got.Host != fake.Host {
			t.Errorf("%+v: got %s at %s", c, got.Command, got.Host)
		}
	}
}

func TestOnlyAnotherMachineIsRemote(t *testing.T) {
	for host, want := range map[string]string{
		"unix:///run/engine.sock": "", "npipe:////./pipe/docker_engine": "", "tcp://localhost:2375": "", "tcp://[::1]:2375": "",
		"tcp://engine.invalid:2375": "engine.invalid", "ssh://me@engine.invalid": "engine.invalid",
	} {
		if got := (engine.Endpoint{Host: host}).RemoteHost(); got != want {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}
