package node

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMirrorsAreTriedInOrderAndTrustTheAuthorities(t *testing.T) {
	r, err := ParseRegistries([]string{"https://a.invalid", "docker.io=http://b.invalid:5000"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"/etc/containerd/certs.d/docker.io/hosts.toml": `ca = "/etc/containerd/certs.d/_default/tsbup.crt"
[host."https://a.invalid"]
capabilities = ["pull", "resolve"]
ca = "/etc/containerd/certs.d/_default/tsbup.crt"
[host."http://b.invalid:5000"]
capabilities = ["pull", "resolve"]
ca = "/etc/containerd/certs.d/_default/tsbup.crt"
`}
	if diff := cmp.Diff(want, r.files(true)); diff != "" {
		t.Error(diff)
	}
}
