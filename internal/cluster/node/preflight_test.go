package node

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/go-connections/nat"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func parse(t *testing.T, settings config.Settings) *Spec {
	t.Helper()
	spec, err := Parse(settings)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func kindConfig(t *testing.T, body string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kind.yaml")
	if err := os.WriteFile(path, []byte("kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n"+body), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestATakenPortIsNamed(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	publish, taken := fmt.Sprintf("%d:80", port), fmt.Sprintf("cannot publish port %d", port)
	preflight := func(publish ...string) error {
		return parse(t, config.Settings{Publish: publish}).Preflight(engine.Endpoint{})
	}

	expectError(t, preflight(publish), taken)
	_ = listener.Close()
	expectError(t, preflight(publish), "")
	expectError(t, preflight(publish, publish), taken)
}

func TestAnEngineOnAnotherHostIsExplainedAndNothingIsOpenedUnasked(t *testing.T) {
	remote := engine.Endpoint{Host: "tcp://engine.invalid:2375"}
	expectError(t, parse(t, config.Settings{}).Preflight(remote), "the engine is on engine.invalid")
	expectError(t, parse(t, config.Settings{KindConfig: kindConfig(t, "networking: {apiServerAddress: 0.0.0.0}")}).Preflight(remote), "")
}

func TestAnExistingClusterRefusesOnlyWhatItLacks(t *testing.T) {
	fake := enginetest.New(t)
	fake.Images["alias:1"] = image.InspectResponse{ID: "sha256:node"}
	made := parse(t, config.Settings{KindConfig: kindConfig(t, "featureGates: {A: true}")})
	first := fake.AddNode("a", "control-plane", owned, markDir+"/"+made.base.mark)
	first.HostConfig.PortBindings = nat.PortMap{"80/tcp": {{HostIP: "127.0.0.1", HostPort: "8080"}}}
	first.Mounts = append(first.Mounts, container.MountPoint{Source: "/host_mnt/src", Destination: "/src", RW: true})
	fake.AddNode("a", "worker", owned)
	cluster, err := Open(t.Context(), "a")
	if err != nil {
		t.Fatal(err)
	}

	for _, c := range []struct {
		settings config.Settings
		want     string
	}{
		{config.Settings{}, ""},
		{config.Settings{NodeImage: "alias:1", Workers: new(1), Publish: []string{"8080:80"}, Mounts: []string{"/src:/src/"}}, ""},
		{config.Settings{KindConfig: kindConfig(t, "# reworded\nfeatureGates:\n  A: true")}, ""},
		{config.Settings{KindConfig: kindConfig(t, "featureGates: {A: false}")}, "--kind-config"},
		{config.Settings{NodeImage: "node:v1.35.0"}, "--image node:v1.35.0 (it has node:v1.34.3)"},
		{config.Settings{Workers: new(0)}, "--workers 0 (it has 1)"},
		{config.Settings{Publish: []string{"0.0.0.0:8080:80"}}, "--publish 8080:80"},
		{config.Settings{Mounts: []string{"/src:/src:ro"}}, "--mount /src:/src"},
		{config.Settings{Ephemeral: new(true)}, "--ephemeral"},
	} {
		expectError(t, cluster.CheckCompatible(t.Context(), parse(t, c.settings)), c.want)
	}
}
