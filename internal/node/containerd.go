package node

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// importArchive takes the node's platform alone. kind asks for all, and fails
// on an archive that lists platforms whose layers it does not have.
func (c *Cluster) importArchive(ctx context.Context, node string, archive io.ReadCloser, flags ...string) error {
	defer archive.Close()
	snapshotter, err := c.snapshotterFlag(ctx, node)
	if err != nil {
		return err
	}
	_, err = c.ctr(ctx, node, archive, slices.Concat([]string{"images", "import"}, flags, snapshotter, []string{"-"})...)
	return err
}

// snapshotterFlag has ctr unpack where the node's pods look.
func (c *Cluster) snapshotterFlag(ctx context.Context, node string) ([]string, error) {
	config, err := c.engine.Exec(ctx, node, nil, "containerd", "config", "dump")
	if match := regexp.MustCompile(`(?m)^\s*snapshotter = ['"]([^'"]+)`).FindSubmatch(config); match != nil {
		return []string{"--snapshotter", string(match[1])}, nil
	}
	return nil, err
}

type storedImage struct{ digest, source string }

// stored returns those of the named images that a node has.
func (c *Cluster) stored(ctx context.Context, node string, names ...string) (map[string]storedImage, error) {
	args := []string{"images", "list"}
	for _, name := range names {
		args = append(args, fmt.Sprintf("name==%q", name))
	}
	out, err := c.ctr(ctx, node, nil, args...)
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

func (c *Cluster) ctr(ctx context.Context, node string, stdin io.Reader, args ...string) ([]byte, error) {
	command := append([]string{"ctr", "--namespace=k8s.io"}, args...)
	if c.created && stdin != nil {
		// A new control plane is needed before any image, and the engine and containerd copy only as fast as ctr does.
		command = append([]string{"nice", "-n", "19"}, command...)
	}
	return c.engine.Exec(ctx, node, stdin, command...)
}
