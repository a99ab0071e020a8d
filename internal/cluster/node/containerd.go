package node

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/cluster/engine"
)

var ctr = []string{"ctr", "--namespace=k8s.io"}

// importArchive takes one platform: the given one, or else the node's. kind asks
// for all, and fails on an archive that lists platforms whose layers it does not have.
func (c *Cluster) importArchive(ctx context.Context, node string, archive io.ReadCloser, platform engine.Platform, flags ...string) error {
	defer archive.Close()
	info, err := c.containerdOf(ctx, node)
	if err != nil {
		return err
	}
	if info.snapshotter != "" {
		flags = append(flags, "--snapshotter", info.snapshotter)
	}
	if info.localImport && platform.Known() {
		// By default containerd 2 streams the archive in small messages, at far more CPU.
		// A local import needs the platform, or it asks for all that the node could run.
		flags = append(flags, "--local", "--platform", platform.String())
	}
	_, err = c.engine.Exec(ctx, node, archive, slices.Concat(ctr, []string{"images", "import"}, flags, []string{"-"})...)
	return err
}

type storedImage struct{ digest, source string }

// stored returns those of the named images that a node has.
func (c *Cluster) stored(ctx context.Context, node string, names ...string) (map[string]storedImage, error) {
	var filters []string
	for _, name := range names {
		filters = append(filters, fmt.Sprintf("name==%q", name))
	}
	return c.listImages(ctx, node, filters...)
}

// storedTags returns the images of a repository that a node has.
func (c *Cluster) storedTags(ctx context.Context, node, repository string) (map[string]storedImage, error) {
	return c.listImages(ctx, node, fmt.Sprintf("name~=%q", "^"+regexp.QuoteMeta(repository)+":"))
}

// listImages returns, by name, a node's images that pass any of containerd's filters.
func (c *Cluster) listImages(ctx context.Context, node string, filters ...string) (map[string]storedImage, error) {
	out, err := c.ctr(ctx, node, append([]string{"images", "list"}, filters...)...)
	stored := map[string]storedImage{}
	for line := range strings.Lines(string(out)) {
		// The columns are name, type, digest, size, platforms and labels.
		if columns := strings.Fields(line); len(columns) > 3 && columns[0] != "REF" {
			_, source, _ := strings.Cut(columns[len(columns)-1], sourceLabel+"=")
			source, _, _ = strings.Cut(source, ",")
			stored[columns[0]] = storedImage{columns[2], source}
		}
	}
	return stored, err
}

func (c *Cluster) ctr(ctx context.Context, node string, args ...string) ([]byte, error) {
	return c.engine.Exec(ctx, node, nil, slices.Concat(ctr, args)...)
}
