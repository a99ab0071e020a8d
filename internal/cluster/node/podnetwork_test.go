package node

import (
	"net/netip"
	"testing"

	"github.com/docker/docker/api/types/network"
	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func TestANodeGetsKindnetsConfigurationAndRoutesToTheOthers(t *testing.T) {
	fake := enginetest.New(t)
	fake.AddNode("a", "control-plane", owned).NetworkSettings.Networks["kind"] = &network.EndpointSettings{IPAddress: "192.0.2.2", GlobalIPv6Address: "2001:db8::2"}
	fake.AddNode("a", "worker", owned).NetworkSettings.Networks["kind"] = &network.EndpointSettings{IPAddress: "192.0.2.3"}
	args := map[string][]string{}
	fake.Exec = func(node string, command []string, _ []byte) (string, int) {
		args[node] = command[4:]
		return "1400\n", 0
	}
	kindnet, err := open(t).Kindnet(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	err = kindnet.Connect(t.Context(), map[string][]netip.Prefix{
		"a-control-plane": {netip.MustParsePrefix("10.244.0.0/24"), netip.MustParsePrefix("fd00:10:244::/64")},
		"a-worker":        {netip.MustParsePrefix("10.244.1.0/24"), netip.MustParsePrefix("fd00:10:244:1::/64")},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"/etc/cni/net.d/10-kindnet.conflist",
		`{"cniVersion":"0.3.1","name":"kindnet","plugins":[{"type":"ptp","mtu":1400,"ipam":{"type":"host-local","dataDir":"/run/cni-ipam-state",` +
			`"ranges":[[{"subnet":"10.244.1.0/24"}],[{"subnet":"fd00:10:244:1::/64"}]],"routes":[{"dst":"0.0.0.0/0"},{"dst":"::/0"}]}},` +
			`{"type":"portmap","capabilities":{"portMappings":true}}]}`,
		"10.244.0.0/24", "192.0.2.2", "fd00:10:244::/64", "2001:db8::2",
	}
	fake.Set(func() {
		if diff := cmp.Diff(want, args["a-worker"]); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAnotherPodNetworkIsLeftAlone(t *testing.T) {
	enginetest.New(t).AddNode("a", "control-plane", owned)
	if kindnet, err := open(t).Kindnet(t.Context()); kindnet != nil || err != nil {
		t.Errorf("got %v, %v", kindnet, err)
	}
}
