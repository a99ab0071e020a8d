package node

import (
	"fmt"
	"net"
	"path"
	"path/filepath"
	"strconv"
	"testing"
)

func FuzzAnAcceptedPortReadsBackTheSame(f *testing.F) {
	for _, seed := range []string{"8080:30080", "0.0.0.0:53:53/udp", "[::1]:1:65535"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		port, err := parsePort(value)
		if err != nil {
			return
		}
		text := fmt.Sprintf("%s:%d/%s", net.JoinHostPort(port.ListenAddress, strconv.Itoa(int(port.HostPort))), port.ContainerPort, port.Protocol)
		if again, err := parsePort(text); err != nil || again != port {
			t.Errorf("%q gave %+v, and %q gave %+v, %v", value, port, text, again, err)
		}
	})
}

func FuzzAnAcceptedMountHasAbsolutePaths(f *testing.F) {
	for _, seed := range []string{"./src:/src:ro", `C:\src:/src/`, "a:b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if mount, err := parseMount(value); err == nil && (!filepath.IsAbs(mount.HostPath) || !path.IsAbs(mount.ContainerPath)) {
			t.Errorf("%q gave %+v", value, mount)
		}
	})
}
