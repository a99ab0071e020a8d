package node

import (
	"testing"

	"github.com/docker/docker/api/types/network"

	"github.com/tsbup/tsbup/internal/testing/enginetest"
)

func TestPodsAreGivenOnlyAnAddressOfThisMachineThatTheyCanUse(t *testing.T) {
	const found = "192.0.2.7 STREAM host.docker.internal\n192.0.2.7 DGRAM\n"
	for _, c := range []struct{ dns, hostsFile, want, wantErr string }{
		{found, "", "host.docker.internal", ""},
		{"", found, "192.0.2.7", ""},
		{"", "127.0.0.1 STREAM host.docker.internal\n", "", "no address for this machine"},
		{"", "", "", "no address for this machine"},
	} {
		fake := enginetest.New(t)
		fake.AddNode("a", "control-plane", owned).NetworkSettings.Networks["kind"] = &network.EndpointSettings{Gateway: "198.51.100.1"}
		fake.Exec = func(string, []string, []byte) (string, int) { return c.dns + "\x00" + c.hostsFile, 0 }
		got, err := open(t).HostAddress(t.Context())
		if expectError(t, err, c.wantErr); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
