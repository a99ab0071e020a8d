package engine

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/docker/docker/client"

	"github.com/tsbup/tsbup/internal/failure"
)

// Endpoint is where the engine listens. kind drives the engine through its
// command, so this has to be the address that the command would pick.
type Endpoint struct {
	// Command is "docker" or "podman".
	Command string
	// Host is an address such as unix:///var/run/docker.sock.
	Host string
	// Source says what picked Host, if it is not the default.
	Source string
}

func (e Endpoint) String() string {
	if e.Source == "" {
		return e.Host
	}
	return fmt.Sprintf("%s (from %s)", e.Host, e.Source)
}

// RemoteHost returns the name of the engine's machine, or "" if its published ports are on this one.
func (e Endpoint) RemoteHost() string {
	address, err := url.Parse(e.Host)
	if err != nil || address.Scheme == "unix" || address.Scheme == "npipe" || IsLoopback(address.Hostname()) {
		return ""
	}
	return address.Hostname()
}

// IsLoopback reports whether host, a name or an address, means the machine on which it is used.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func findEndpoint(ctx context.Context) (Endpoint, error) {
	command, err := findCommand(ctx)
	if err != nil {
		return Endpoint{}, err
	}
	if command == "podman" {
		return podmanEndpoint(ctx)
	}
	return dockerEndpoint()
}

func findCommand(ctx context.Context) (string, error) {
	installed := func(command string) bool {
		_, err := exec.LookPath(command)
		return err == nil
	}
	switch chosen := os.Getenv("KIND_EXPERIMENTAL_PROVIDER"); {
	case chosen != "" && chosen != "docker" && chosen != "podman":
		return "", failure.Hint(failure.Usagef("KIND_EXPERIMENTAL_PROVIDER is %q, which tsbup cannot drive", chosen), "set it to docker or podman, or unset it")
	case chosen != "" && !installed(chosen):
		return "", failure.Hint(fmt.Errorf("KIND_EXPERIMENTAL_PROVIDER is %s, which is not on PATH", chosen), "install it, or unset the variable")
	case chosen != "":
		return chosen, nil
	}

	switch docker, podman := installed("docker"), installed("podman"); {
	case docker && podman:
		// Several distributions install podman under the name docker as well.
		if version, _ := exec.CommandContext(ctx, "docker", "--version").Output(); bytes.HasPrefix(version, []byte("Docker version")) {
			return "docker", nil
		}
		return "podman", nil
	case docker:
		return "docker", nil
	case podman:
		return "podman", nil
	}
	return "", failure.Hint(errors.New("no container engine: neither docker nor podman is on PATH"),
		"install Docker (https://docs.docker.com/get-docker/), Colima or Podman")
}

// dockerEndpoint reads the docker command's files, which is many times quicker than asking it.
func dockerEndpoint() (Endpoint, error) {
	if host := os.Getenv(client.EnvOverrideHost); host != "" {
		return Endpoint{"docker", host, client.EnvOverrideHost}, nil
	}

	home, _ := os.UserHomeDir()
	dir := cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	var config struct{ CurrentContext string }
	_ = readJSON(filepath.Join(dir, "config.json"), &config) // docker, too, goes on without it.
	name := cmp.Or(os.Getenv("DOCKER_CONTEXT"), config.CurrentContext, "default")
	if name == "default" {
		return Endpoint{Command: "docker", Host: client.DefaultDockerHost}, nil
	}

	var meta struct {
		Endpoints struct{ Docker struct{ Host string } }
	}
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	if err := readJSON(filepath.Join(dir, "contexts", "meta", id, "meta.json"), &meta); err != nil {
		return Endpoint{}, failure.Hint(fmt.Errorf("read Docker context %q: %w", name, err), "pick another: docker context ls")
	}
	return Endpoint{"docker", meta.Endpoints.Docker.Host, "Docker context " + name}, nil
}

func podmanEndpoint(ctx context.Context) (Endpoint, error) {
	if host := os.Getenv("CONTAINER_HOST"); host != "" {
		return Endpoint{"podman", host, "CONTAINER_HOST"}, nil
	}
	scheme, args := "unix://", []string{"info", "--format", "{{.Host.RemoteSocket.Path}}"}
	switch runtime.GOOS {
	case "darwin":
		args = []string{"machine", "inspect", "--format", "{{.ConnectionInfo.PodmanSocket.Path}}"}
	case "windows":
		scheme, args = "npipe://", []string{"machine", "inspect", "--format", "{{.ConnectionInfo.PodmanPipe.Path}}"}
	}
	out, err := exec.CommandContext(ctx, "podman", args...).Output()
	if err != nil {
		return Endpoint{}, failure.Hint(fmt.Errorf("ask podman for its socket: %w", err), "see why with: podman info")
	}
	path := strings.TrimPrefix(strings.TrimSpace(string(out)), scheme)
	return Endpoint{"podman", scheme + filepath.ToSlash(path), "podman"}, nil
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
