package node

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

var ctr = []string{"ctr", "--namespace=k8s.io"}

// dialect is what differs between nodes in how an archive is imported.
type dialect struct {
	// snapshotter is where the node's pods look for an unpacked image.
	snapshotter string
	// local says that ctr has that flag, as it does from containerd 1.7 on.
	local bool
}

// dialectOf asks each node once.
func (c *Cluster) dialectOf(ctx context.Context, node string) (dialect, error) {
	if known, ok := c.dialects.Load(node); ok {
		return known.(dialect), nil
	}
	out, err := c.Shell(ctx, node, `containerd config dump; ctr images import --help`)
	if err != nil {
		return dialect{}, err
	}
	found := dialect{local: regexp.MustCompile(`(?m)^\s*--local\s`).Match(out)}
	if match := regexp.MustCompile(`(?m)^\s*snapshotter = ['"]([^'"]+)`).FindSubmatch(out); match != nil {
		found.snapshotter = string(match[1])
	}
	c.dialects.Store(node, found)
	return found, nil
}

// importArchive takes one platform: the given one, or else the node's. kind asks
// for all, and fails on an archive that lists platforms whose layers it does not have.
func (c *Cluster) importArchive(ctx context.Context, node string, archive io.ReadCloser, platform string, flags ...string) error {
	defer archive.Close()
	dialect, err := c.dialectOf(ctx, node)
	if err != nil {
		return err
	}
	if dialect.snapshotter != "" {
		flags = append(flags, "--snapshotter", dialect.snapshotter)
	}
	if dialect.local && platform != "" {
		// By default containerd 2 streams the archive in small messages, at far more CPU.
		// A local import needs the platform, or it asks for all that the node could run.
		flags = append(flags, "--local", "--platform", platform)
	}
	_, err = c.engine.Exec(ctx, node, archive, slices.Concat(ctr, []string{"images", "import"}, flags, []string{"-"})...)
	return err
}

type storedImage struct{ digest, source string }

// stored returns those of the named images that a node has.
func (c *Cluster) stored(ctx context.Context, node string, names ...string) (map[string]storedImage, error) {
	args := []string{"images", "list"}
	for _, name := range names {
		args = append(args, fmt.Sprintf("name==%q", name))
	}
	out, err := c.ctr(ctx, node, args...)
	stored := map[string]storedImage{}
	for line := range strings.Lines(string(out)) {
		// The columns are name, type, digest, size, platforms and labels.
		if columns := strings.Fields(line); len(columns) > 3 {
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
