package node

import (
	"context"
	"fmt"
	"io"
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
	return c.ensureImages(ctx, images, importOptions{})
}

// Preload is [Cluster.EnsureImages] at the lowest priority, for nodes whose control plane is still starting.
func (c *Cluster) Preload(ctx context.Context, images ...string) error {
	_, err := c.ensureImages(ctx, images, importOptions{background: true})
	return err
}

func fullNames(images []string) ([]string, error) {
	var names []string
	for _, image := range images {
		named, err := engine.ParseReference(image)
		if err != nil {
			return nil, err
		}
		names = append(names, named.String())
	}
	return names, nil
}

func (c *Cluster) ensureImages(ctx context.Context, images []string, opts importOptions) (replaced []string, err error) {
	images = slices.Compact(slices.Sorted(slices.Values(images)))
	names, err := fullNames(images)
	if len(names) == 0 {
		return nil, err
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
				changed, err := c.ensureImage(ctx, node, image, names[i], stored[names[i]], opts)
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

func (c *Cluster) ensureImage(ctx context.Context, node, ref, name string, old storedImage, opts importOptions) (replaced bool, err error) {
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
	if strings.Contains(name, "@") || c.engine.Command == "podman" {
		// The archive has no name with a digest in it, and podman calls its own builds localhost/NAME.
		opts.name = name
	}
	if err := c.importArchive(ctx, node, archive, opts); err != nil {
		return false, fmt.Errorf("load image %s: %w", ref, err)
	}
	if _, err := c.ctr(ctx, node, "images", "label", name, sourceLabel+"="+image.ID); err != nil || old.digest == "" {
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
		if err := c.importArchive(ctx, node, archive, importOptions{}); err != nil || name == "" {
			return err
		}
		_, err = c.ctr(ctx, node, "images", "label", name, sourceLabel+"="+name) // Only now is it known to be whole.
		return err
	})
}
