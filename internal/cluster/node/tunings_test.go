package node

import (
	"strings"
	"testing"
)

func TestATuningIsUsedOnlyWhereItIsKnownAndSafe(t *testing.T) {
	highlyAvailable := kindConfig(t, "nodes: [{role: control-plane}, {role: control-plane}]")
	for _, c := range []struct {
		settings Settings
		patch    string
		want     bool
	}{
		{Settings{Image: DefaultImage}, "ECDSA", true},
		{Settings{Image: "kindest/node:v1.29.2"}, "ECDSA", false},
		{Settings{Image: "mine:latest"}, "ECDSA", false},
		{Settings{Image: DefaultImage}, "watch-progress", true},
		{Settings{Image: "kindest/node:v1.33.4"}, "watch-progress", false},
		{Settings{Image: DefaultImage}, "no-fsync", false},
		{Settings{Image: DefaultImage, Ephemeral: true}, "no-fsync", true},
		{Settings{Workers: new(2)}, "leader-elect", true},
		{Settings{KindConfig: highlyAvailable}, "leader-elect", false},
		{Settings{Image: DefaultImage, Workers: new(2)}, "master-count", true},
		{Settings{Image: DefaultImage, KindConfig: highlyAvailable}, "master-count", false},
		{Settings{Image: "kindest/node:v1.35.0"}, "master-count", false},
	} {
		patches := strings.Join(parse(t, c.settings).Config("a").KubeadmConfigPatches, "")
		if strings.Contains(patches, c.patch) != c.want {
			t.Errorf("%+v: got the opposite", c)
		}
	}
}
