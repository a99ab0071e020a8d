package node

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	certutil "k8s.io/client-go/util/cert"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/failure"
)

// containerd reads hostsDir at each pull, so a running node follows a change.
const (
	hostsDir = "/etc/containerd/certs.d"
	caFile   = hostsDir + "/_default/tsbup.crt"
)

// Registries is how the nodes reach registries in the pulls that they do themselves.
type Registries struct {
	mirrors     map[string][]string
	authorities []byte
}

// ParseRegistries checks mirrors, each [REGISTRY=]URL, and reads the PEM files of authorities.
func ParseRegistries(mirrors, caCerts []string) (*Registries, error) {
	r := &Registries{mirrors: map[string][]string{}}
	for _, mirror := range mirrors {
		registry, address, found := strings.Cut(mirror, "=")
		if !found {
			registry, address = "docker.io", mirror
		}
		parsed, err := url.Parse(address)
		switch {
		case err == nil && parsed.User != nil:
			return nil, failure.Usagef("the mirror at %s cannot be given a login in its address", parsed.Host)
		case err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" || !regexp.MustCompile(`^[a-z0-9][-a-z0-9.]*(:\d+)?$`).MatchString(registry):
			return nil, failure.Hint(failure.Usagef("%q is not a registry mirror", mirror), "give [REGISTRY=]URL, such as quay.io=https://mirror.example.com")
		case engine.IsLoopback(parsed.Hostname()):
			return nil, failure.Hint(failure.Usagef("to a node, the mirror at %s would be the node itself", parsed.Host),
				"name a container on the engine's kind network, or an address of this machine")
		}
		r.mirrors[registry] = append(r.mirrors[registry], address)
	}
	for _, file := range caCerts {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, failure.Usagef("read an authority's certificate: %w", err)
		}
		// Encoding them again leaves behind a private key that the file may also hold.
		certificates, err := certutil.ParseCertsPEM(data)
		if err == nil {
			data, err = certutil.EncodeCertificates(certificates...)
		}
		if err != nil {
			return nil, failure.Usagef("read %s as PEM: %w", file, err)
		}
		r.authorities = append(r.authorities, data...)
	}
	return r, nil
}

// Empty reports whether there is nothing to configure.
func (r *Registries) Empty() bool { return len(r.mirrors) == 0 && len(r.authorities) == 0 }

// ConfigureRegistries writes r into every node. What r does not mention stays.
func (c *Cluster) ConfigureRegistries(ctx context.Context, r *Registries) error {
	return each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		info, err := c.containerdOf(ctx, node)
		if err != nil {
			return err
		}
		if !info.readsHostsDir() {
			err := fmt.Errorf("containerd in node %s does not read %s", node, hostsDir)
			if len(info.registry.Mirrors) > 0 {
				return failure.Hint(err, "it cannot while the kind configuration sets registry.mirrors: create the cluster without those, and give each as --registry-mirror REGISTRY=URL")
			}
			return failure.Hint(err, "use a node image from kind v0.31 or later, or set registry.config_path to that directory in the containerdConfigPatches of a --kind-config")
		}
		hasAuthorities, err := c.engine.HasFile(ctx, node, caFile)
		if err != nil {
			return err
		}
		files := r.files(hasAuthorities)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if _, err := c.engine.Exec(ctx, node, strings.NewReader(files[name]), "sh", "-c", `mkdir -p "${0%/*}" && cat >"$0"`, name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *Registries) files(hasAuthorities bool) map[string]string {
	files := map[string]string{}
	trust := ""
	if len(r.authorities) > 0 {
		files[caFile] = string(r.authorities)
	}
	if hasAuthorities || len(r.authorities) > 0 {
		trust = fmt.Sprintf("ca = %q\n", caFile)
	}
	for registry, mirrors := range r.mirrors {
		hosts := trust
		for _, mirror := range mirrors {
			hosts += fmt.Sprintf("[host.%q]\ncapabilities = [\"pull\", \"resolve\"]\n%s", mirror, trust)
		}
		files[path.Join(hostsDir, registry, "hosts.toml")] = hosts
	}
	return files
}
