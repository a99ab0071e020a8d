package node

import (
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/config"
)

func TestATuningIsUsedOnlyWhereItIsKnownAndSafe(t *testing.T) {
	highlyAvailable := kindConfig(t, "nodes: [{role: control-plane}, {role: control-plane}]")
	for _, c := range []struct {
		settings config.Settings
		patch    string
		want     bool
	}{
		{config.Settings{NodeImage: DefaultImage}, "ECDSA", true},
		{config.Settings{NodeImage: "kindest/node:v1.29.2"}, "ECDSA", false},
		{config.Settings{NodeImage: "mine:latest"}, "ECDSA", false},
		{config.Settings{NodeImage: DefaultImage}, "watch-progress", true},
		{config.Settings{NodeImage: "kindest/node:v1.33.4"}, "watch-progress", false},
		{config.Settings{NodeImage: DefaultImage}, "client-http-urls", true},
		{config.Settings{NodeImage: "kindest/node:v1.27.3"}, "client-http-urls", false},
		{config.Settings{NodeImage: DefaultImage}, "no-fsync", false},
		{config.Settings{NodeImage: DefaultImage, Ephemeral: new(true)}, "no-fsync", true},
		{config.Settings{Workers: new(2)}, "leader-elect", true},
		{config.Settings{KindConfig: highlyAvailable}, "leader-elect", false},
		{config.Settings{Workers: new(2)}, "election-timeout", true},
		{config.Settings{KindConfig: highlyAvailable}, "election-timeout", false},
		{config.Settings{NodeImage: DefaultImage, Workers: new(2)}, "master-count", true},
		{config.Settings{NodeImage: DefaultImage, KindConfig: highlyAvailable}, "master-count", false},
		{config.Settings{NodeImage: "kindest/node:v1.35.0"}, "master-count", false},
	} {
		patches := strings.Join(parse(t, c.settings).Config("a").KubeadmConfigPatches, "")
		if strings.Contains(patches, c.patch) != c.want {
			t.Errorf("%+v: got the opposite", c)
		}
	}
}
