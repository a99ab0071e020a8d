package node

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

const twoDirs = hostsDir + ":/etc/docker/certs.d"

// withContainerd returns a cluster whose node answers as that version does.
func withContainerd(t *testing.T, version, configPath string, mirrors bool) *Cluster {
	plugin := "io.containerd.cri.v1.images"
	if strings.HasPrefix(version, "1.") {
		plugin = "io.containerd.grpc.v1.cri"
	}
	dump := fmt.Sprintf("[plugins.'io.containerd.transfer.v1.local']\nconfig_path = '%s'\n[plugins.'%s'.registry]\nconfig_path = '%s'\n", hostsDir, plugin, configPath)
	if mirrors {
		dump += fmt.Sprintf("[plugins.'%s'.registry.mirrors.'docker.io']\nendpoint = ['https://old.invalid']\n", plugin)
	}
	fake := enginetest.New(t)
	fake.AddNode("a", "control-plane", owned)
	fake.Exec = func(string, []string, []byte) (string, int) {
		return dump + "\x00containerd github.com/containerd/containerd/v2 v" + version + " 1c4457e0\n", 0
	}
	return open(t)
}

func TestMirrorsAreRefusedOnlyWhereContainerdWouldIgnoreThem(t *testing.T) {
	registries, err := ParseRegistries([]string{"https://mirror.invalid"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		version, configPath string
		mirrors             bool
		wantHint            string
	}{
		{"1.7.24", "", false, "kind v0.31 or later"},
		{"1.7.24", hostsDir, false, ""},
		{"2.1.4", "", false, "kind v0.31 or later"},
		{"2.1.4", hostsDir + "/", false, ""},
		{"2.2.0", twoDirs, false, ""},
		{"2.2.2", "", false, ""},
		{"2.4.2+unknown", "", false, ""},
		{"2.2.2", "/elsewhere", false, "registry.config_path"},
		{"2.2.2", "", true, "sets registry.mirrors"},
	} {
		err := withContainerd(t, c.version, c.configPath, c.mirrors).ConfigureRegistries(t.Context(), registries)
		if (err == nil) != (c.wantHint == "") || !strings.Contains(strings.Join(failure.Hints(err), ""), c.wantHint) {
			t.Errorf("%+v: got %v, with the hints %q", c, err, failure.Hints(err))
		}
	}
}

func TestMirrorsThatClashWithTheDefaultAreExplained(t *testing.T) {
	expectError(t, withContainerd(t, "2.2.0", twoDirs, true).checkContainerd(t.Context()), "registry.mirrors, which containerd 2.2.0 refuses")
	expectError(t, withContainerd(t, "2.2.0", twoDirs, false).checkContainerd(t.Context()), "")
	expectError(t, withContainerd(t, "2.2.2", "", true).checkContainerd(t.Context()), "")
}
