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

// importFlags returns what a node's ctr must be told with every archive. It asks each node once.
func (c *Cluster) importFlags(ctx context.Context, node string) ([]string, error) {
	if known, ok := c.knownFlags.Load(node); ok {
		return known.([]string), nil
	}
	out, err := c.Shell(ctx, node, `containerd config dump; ctr images import --help`)
	if err != nil {
		return nil, err
	}
	var flags []string
	// ctr has to unpack where the node's pods look.
	if match := regexp.MustCompile(`(?m)^\s*snapshotter = ['"]([^'"]+)`).FindSubmatch(out); match != nil {
		flags = append(flags, "--snapshotter", string(match[1]))
	}
	// Without this, containerd 2 streams the archive in small messages, at about twice the CPU. 1.6 lacks the flag.
	if regexp.MustCompile(`(?m)^\s*--local\s`).Match(out) {
		flags = append(flags, "--local")
	}
	c.knownFlags.Store(node, flags)
	return flags, nil
}

type importOptions struct {
	// background leaves the CPU to whatever else wants it.
	background bool
	// name is given to the image, for an archive that has none or the wrong one.
	name string
}

// importArchive takes the node's platform alone. kind asks for all, and fails
// on an archive that lists platforms whose layers it does not have.
func (c *Cluster) importArchive(ctx context.Context, node string, archive io.ReadCloser, opts importOptions) error {
	defer archive.Close()
	flags, err := c.importFlags(ctx, node)
	if err != nil {
		return err
	}
	command := slices.Concat(ctr, []string{"images", "import"}, flags)
	if opts.background {
		// The engine and containerd copy only as fast as ctr does.
		command = append([]string{"nice", "-n", "19"}, command...)
	}
	if opts.name != "" {
		command = append(command, "--index-name", opts.name)
	}
	_, err = c.engine.Exec(ctx, node, archive, append(command, "-")...)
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
