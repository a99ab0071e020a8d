package node

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/tsbup/tsbup/internal/failure"
)

// containerdInfo is what differs between the containerd of one node image and another's.
type containerdInfo struct {
	version *version.Version
	// snapshotter is where the node's pods look for an unpacked image.
	snapshotter string
	registry    registryConfig
	// localImport says that ctr has the flag --local, as it does from containerd 1.7 on.
	localImport bool
}

type registryConfig struct {
	// ConfigPath lists, with colons between them, the directories that have hosts.toml files.
	ConfigPath string `toml:"config_path"`
	// Mirrors is the older way, which containerd refuses beside ConfigPath.
	Mirrors map[string]struct{} `toml:"mirrors"`
}

// containerdOf asks each node once, however many steps want to know.
func (c *Cluster) containerdOf(ctx context.Context, node string) (containerdInfo, error) {
	lookup, _ := c.containerd.LoadOrStore(node, sync.OnceValues(func() (containerdInfo, error) {
		out, err := c.Shell(ctx, node, `containerd config dump; printf '\0'; containerd --version; ctr images import --help`)
		if err != nil {
			c.containerd.Delete(node) // The next caller may have more time.
			return containerdInfo{}, err
		}
		return parseContainerdInfo(string(out))
	}))
	return lookup.(func() (containerdInfo, error))()
}

func parseContainerdInfo(out string) (containerdInfo, error) {
	dump, help, _ := strings.Cut(out, "\x00")
	var config struct {
		Plugins struct {
			// Images has, from containerd 2.0 on, what CRI had before.
			Images *struct {
				Snapshotter string
				Registry    registryConfig
			} `toml:"io.containerd.cri.v1.images"`
			CRI struct {
				Containerd struct{ Snapshotter string }
				Registry   registryConfig
			} `toml:"io.containerd.grpc.v1.cri"`
		}
	}
	if _, err := toml.Decode(dump, &config); err != nil {
		return containerdInfo{}, fmt.Errorf("read containerd's configuration: %w", err)
	}
	info := containerdInfo{
		version:     version.MajorMinor(0, 0),
		snapshotter: config.Plugins.CRI.Containerd.Snapshotter,
		registry:    config.Plugins.CRI.Registry,
		localImport: regexp.MustCompile(`(?m)^\s*--local\s`).MatchString(help),
	}
	if images := config.Plugins.Images; images != nil {
		info.snapshotter, info.registry = images.Snapshotter, images.Registry
	}
	if parsed, err := version.ParseGeneric(regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(help)); err == nil {
		info.version = parsed
	}
	return info, nil
}

// readsHostsDir reports whether pulls follow the files in hostsDir.
func (i containerdInfo) readsHostsDir() bool {
	if i.registry.ConfigPath != "" {
		return slices.ContainsFunc(strings.Split(i.registry.ConfigPath, ":"), func(dir string) bool { return path.Clean(dir) == hostsDir })
	}
	// From this version on it is the default, though a dump of the configuration does not show it.
	return len(i.registry.Mirrors) == 0 && i.version.AtLeast(version.MustParseGeneric("2.2.2"))
}

// checkContainerd refuses a configuration with which containerd runs but does not
// serve the kubelet. kubeadm would fail minutes later, and not say why.
func (c *Cluster) checkContainerd(ctx context.Context) error {
	return each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		info, err := c.containerdOf(ctx, node)
		if err != nil || info.registry.ConfigPath == "" || len(info.registry.Mirrors) == 0 {
			return err
		}
		return failure.Hint(
			failure.Usagef("the kind configuration sets registry.mirrors, which containerd %s refuses beside its registry.config_path (%s)", info.version, info.registry.ConfigPath),
			"take the mirrors out of containerdConfigPatches, and give each as: --registry-mirror REGISTRY=URL")
	})
}
