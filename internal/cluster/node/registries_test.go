package node

import (
	"path"
	"strings"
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

func FuzzAMirrorWritesOneFileOfItsRegistry(f *testing.F) {
	for _, seed := range []string{"https://a.invalid", "quay.io:443=http://b.invalid/v2", "..=https://a.invalid"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, mirror string) {
		r, err := ParseRegistries([]string{mirror}, nil)
		if err != nil {
			return
		}
		for name, content := range r.files(false) {
			if path.Dir(path.Dir(name)) != hostsDir || strings.Count(content, "\n") != 2 {
				t.Errorf("%q wrote %s:\n%s", mirror, name, content)
			}
		}
	})
}
