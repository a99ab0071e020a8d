package node

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tsbup/tsbup/internal/engine"
)

// sourceLabel holds, on an image in a node, the engine's ID for it. The two do
// not agree on what an ID is, so this is how an unchanged image is recognised.
const sourceLabel = "tsbup.dev/source"

// maxLoads is how many images are on their way into the nodes at once.
const maxLoads = 4

// EnsureImages is [Cluster.EnsureImages] for the named cluster.
func EnsureImages(ctx context.Context, cluster string, images ...string) (replaced []string, err error) {
	c, err := Open(ctx, cluster)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoCluster, err) // Without an engine, the cluster at hand is in another.
	}
	defer c.engine.Close()
	if err := c.RequireRunning(); err != nil {
		return nil, err
	}
	return c.EnsureImages(ctx, images...)
}

// EnsureImages makes sure that every node has the images as the engine has
// them, pulling into the engine those that neither has. It returns the ones
// that replaced another image of the same name.
func (c *Cluster) EnsureImages(ctx context.Context, images ...string) (replaced []string, err error) {
	images = slices.Compact(slices.Sorted(slices.Values(images)))
	if len(images) == 0 {
		return nil, nil
	}
	var names []string
	for _, image := range images {
		named, err := engine.ParseReference(image)
		if err != nil {
			return nil, err
		}
		names = append(names, named.String())
	}

	var mu sync.Mutex
	err = each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		stored, err := c.stored(ctx, node, names...)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(maxLoads)
		for i, image := range images {
			group.Go(func() error {
				changed, err := c.ensureImage(ctx, node, image, names[i], stored[names[i]])
				mu.Lock()
				defer mu.Unlock()
				if changed {
					replaced = append(replaced, image)
				}
				return err
			})
		}
		return group.Wait()
	})
	return slices.Compact(slices.Sorted(slices.Values(replaced))), err
}

func (c *Cluster) ensureImage(ctx context.Context, node, ref, name string, old storedImage) (replaced bool, err error) {
	image, err := c.engine.Image(ctx, ref)
	if err != nil || old.digest != "" && (image == nil || image.ID == old.source) {
		return false, err
	}
	if image == nil {
		if image, err = c.engine.Ensure(ctx, ref); err != nil {
			return false, err
		}
	}
	archive, err := c.engine.Save(ctx, image)
	if err != nil {
		return false, err
	}
	var flags []string
	if strings.Contains(name, "@") || c.engine.Command == "podman" {
		// The archive has no name with a digest in it, and podman calls its own builds localhost/NAME.
		flags = []string{"--index-name", name}
	}
	if err := c.importArchive(ctx, node, archive, flags...); err != nil {
		return false, fmt.Errorf("load image %s: %w", ref, err)
	}
	if _, err := c.ctr(ctx, node, nil, "label", name, sourceLabel+"="+image.ID); err != nil || old.digest == "" {
		return false, err
	}
	now, err := c.stored(ctx, node, name)
	return err == nil && now[name].digest != old.digest, err
}

// Load imports an archive into every node that lacks the named image. With no name, all do.
func (c *Cluster) Load(ctx context.Context, name string, open func() (io.ReadCloser, error)) error {
	return each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		if name != "" {
			if stored, err := c.stored(ctx, node, name); err != nil || stored[name].source == name {
				return err
			}
		}
		archive, err := open()
		if err != nil {
			return err
		}
		if err := c.importArchive(ctx, node, archive); err != nil || name == "" {
			return err
		}
		_, err = c.ctr(ctx, node, nil, "label", name, sourceLabel+"="+name) // Only now is it known to be whole.
		return err
	})
}

// importArchive takes the node's platform alone. kind asks for all, and fails
// on an archive that lists platforms whose layers it does not have.
func (c *Cluster) importArchive(ctx context.Context, node string, archive io.ReadCloser, flags ...string) error {
	defer archive.Close()
	config, err := c.engine.Exec(ctx, node, nil, "containerd", "config", "dump")
	if err != nil {
		return err
	}
	if match := regexp.MustCompile(`(?m)^\s*snapshotter = ['"]([^'"]+)`).FindSubmatch(config); match != nil {
		flags = append(flags, "--snapshotter", string(match[1]))
	}
	_, err = c.ctr(ctx, node, archive, slices.Concat([]string{"import"}, flags, []string{"-"})...)
	return err
}

type storedImage struct{ digest, source string }

// stored returns those of the named images that a node has.
func (c *Cluster) stored(ctx context.Context, node string, names ...string) (map[string]storedImage, error) {
	args := []string{"list"}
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
	return c.engine.Exec(ctx, node, stdin, append([]string{"ctr", "--namespace=k8s.io", "images"}, args...)...)
}
