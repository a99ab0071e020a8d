// Package enginetest is a container engine for tests: a server on a unix socket
// that keeps lists of containers and images, and runs nothing.
package enginetest

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/system"
)

// docker stands in for the command, so that kind cannot reach a real engine either.
const docker = "#!/bin/sh\necho 'this engine runs nothing' >&2\nexit 1\n"

// Engine is the server. Once another process has used it, its fields are set through [Engine.Set].
type Engine struct {
	// Host is the value for DOCKER_HOST, and Bin a folder to put first on PATH.
	Host, Bin string

	Version string
	Info    system.Info
	// Images is the store, and Registry what can be pulled into it, by reference.
	Images, Registry map[string]image.InspectResponse
	// Unsavable lists the images that the engine has and cannot export.
	Unsavable []string
	// Volumes holds the labels of each volume, by its name.
	Volumes map[string]map[string]string
	// Exec answers a command in a container.
	Exec func(container string, command []string, stdin []byte) (stdout string, status int)
	// BootLog is what a container has logged since it started.
	BootLog string
	// OnInspect, if set, may change a container each time before it is described.
	OnInspect func(*container.InspectResponse)
	// Hang, if set, picks the requests that get no answer.
	Hang func(*http.Request) bool
	// Intercept, if set, answers every request.
	Intercept http.HandlerFunc

	mu         sync.Mutex
	containers []*container.InspectResponse
	// booting has the containers that were started, and whose log nobody has read since. No command works in them.
	booting map[string]bool
	execs   []*execution
	changes []string
}

// Start serves until stop is called.
func Start() (e *Engine, stop func(), err error) {
	dir, err := os.MkdirTemp("", "engine") // A test's own folder may be too long a path for a socket.
	if err != nil {
		return nil, nil, err
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "sock"))
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "docker"), []byte(docker), 0o755)); err != nil {
		return nil, nil, err
	}
	e = &Engine{
		Host: "unix://" + listener.Addr().String(), Bin: dir, Version: "1.41",
		Info:    system.Info{OSType: "linux", Architecture: runtime.GOARCH, ServerVersion: "20.10.0", MemTotal: 8 << 30, CgroupVersion: "2"},
		booting: map[string]bool{},
		Images:  map[string]image.InspectResponse{}, Registry: map[string]image.InspectResponse{},
		BootLog: "INFO: detected cgroup v2\r\n[  OK  ] Reached target multi-user.target - Multi-User System.\r\n",
		Exec:    func(string, []string, []byte) (string, int) { return "", 0 },
	}
	server := &http.Server{Handler: e}
	go server.Serve(listener) //nolint:errcheck // It ends with an error when it is closed.
	return e, func() { _ = errors.Join(server.Close(), os.RemoveAll(dir)) }, nil
}

// New starts an engine for a test, and makes it this process's, with a home of its own.
func New(t *testing.T) *Engine {
	t.Helper()
	e, stop, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	t.Setenv("DOCKER_HOST", e.Host)
	t.Setenv("PATH", e.Bin)
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"KIND_EXPERIMENTAL_PROVIDER", "DOCKER_CONTEXT", "DOCKER_CONFIG", "XDG_CACHE_HOME", "KUBECONFIG", "TSBUP_IMAGE"} {
		t.Setenv(name, "")
	}
	return e
}

// AsPodman makes the engine of [New] pass for Podman.
func (e *Engine) AsPodman(t *testing.T) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(e.Bin, "podman"), []byte(docker), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KIND_EXPERIMENTAL_PROVIDER", "podman")
	t.Setenv("CONTAINER_HOST", e.Host)
}

// AddNode adds a running node of a kind cluster, with a mount at each of the given paths.
func (e *Engine) AddNode(cluster, role string, mounts ...string) *container.InspectResponse {
	e.mu.Lock()
	defer e.mu.Unlock()
	name := cluster + "-" + role
	kindsPolicy := container.RestartPolicy{Name: container.RestartPolicyOnFailure, MaximumRetryCount: 1}
	node := &container.InspectResponse{
		ContainerJSONBase: &container.ContainerJSONBase{
			ID: name, Name: "/" + name, Image: "sha256:node",
			State: &container.State{Running: true}, HostConfig: &container.HostConfig{RestartPolicy: kindsPolicy},
		},
		Config:          &container.Config{Image: "node:v1.34.3", Labels: map[string]string{"io.x-k8s.kind.cluster": cluster, "io.x-k8s.kind.role": role}},
		NetworkSettings: &container.NetworkSettings{Networks: map[string]*network.EndpointSettings{}},
	}
	for _, path := range mounts {
		node.Mounts = append(node.Mounts, container.MountPoint{Destination: path})
	}
	e.containers = append(e.containers, node)
	return node
}

// Boot makes a container one that has started just now.
func (e *Engine) Boot(c *container.InspectResponse) {
	c.State = &container.State{Running: true, StartedAt: time.Now().Format(time.RFC3339Nano)}
	e.booting[c.ID] = true
}

// Drop removes a container behind the client's back. It is for use in [Engine.OnInspect] or [Engine.Set].
func (e *Engine) Drop(c *container.InspectResponse) {
	e.containers = slices.DeleteFunc(e.containers, func(other *container.InspectResponse) bool { return other == c })
}

// Restart does what a restart of Docker does. Every node has exited with a status
// other than zero, so it runs again unless it has no restart policy.
func (e *Engine) Restart() {
	e.Set(func() {
		for _, c := range e.containers {
			c.State.Running = !c.HostConfig.RestartPolicy.IsNone()
		}
	})
}

// Changes returns, and forgets, what the engine was asked to do other than look.
func (e *Engine) Changes() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	changes := e.changes
	e.changes = nil
	return changes
}

// Set calls change between two requests.
func (e *Engine) Set(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change()
}

// ServeHTTP implements the part of the Docker API that tsbup uses.
func (e *Engine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	if intercept := e.Intercept; intercept != nil {
		e.mu.Unlock()
		intercept(w, r)
		return
	}
	if e.Hang != nil && e.Hang(r) {
		e.mu.Unlock()
		_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice that the client has gone.
		<-r.Context().Done()
		return
	}
	defer e.mu.Unlock()
	w.Header().Set("Api-Version", e.Version)
	collection, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/v"+e.Version), "/"), "/")
	switch collection {
	case "_ping":
	case "info":
		reply(w, e.Info)
	case "containers":
		e.serveContainers(w, r, rest)
	case "exec":
		e.serveExec(w, r, rest)
	case "images":
		e.serveImages(w, r, rest)
	case "volumes":
		e.serveVolumes(w, r, rest)
	default:
		http.NotFound(w, r)
	}
}

func (e *Engine) change(words ...string) {
	e.changes = append(e.changes, strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
}

func reply(w http.ResponseWriter, body any) {
	_ = json.NewEncoder(w).Encode(body) // The client will complain.
}
