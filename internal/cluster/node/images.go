package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tsbup/tsbup/internal/cluster/engine"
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
// that replaced another image of the same name. One that fails does not hold up the rest.
func (c *Cluster) EnsureImages(ctx context.Context, images ...string) (replaced []string, err error) {
	images = slices.Compact(slices.Sorted(slices.Values(images)))
	names, err := fullNames(images)
	if len(names) == 0 {
		return nil, err
	}

	var mu sync.Mutex
	failures := make([]error, len(images))
	err = each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		stored, err := c.stored(ctx, node, names...)
		if err != nil {
			return err
		}
		var group errgroup.Group
		group.SetLimit(maxLoads)
		for i, image := range images {
			group.Go(func() error {
				changed, err := c.ensureImage(ctx, node, image, names[i], stored[names[i]])
				mu.Lock()
				defer mu.Unlock()
				if changed {
					replaced = append(replaced, image)
				}
				failures[i] = cmp.Or(failures[i], err)
				return ctx.Err()
			})
		}
		return group.Wait()
	})
	return slices.Compact(slices.Sorted(slices.Values(replaced))), cmp.Or(err, errors.Join(failures...))
}

func (c *Cluster) ensureImage(ctx context.Context, node, ref, name string, old storedImage) (replaced bool, err error) {
	image, err := c.engine.Image(ctx, ref)
	if err != nil || old.digest != "" && (image == nil || old.source == source(image, old)) {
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
	if err := c.importArchive(ctx, node, archive, image.Platform, flags...); err != nil {
		return false, fmt.Errorf("load image %s: %w", ref, err)
	}
	stored, err := c.stored(ctx, node, name)
	if err != nil {
		return false, err
	}
	_, err = c.ctr(ctx, node, "images", "label", name, sourceLabel+"="+source(image, stored[name]))
	return err == nil && old.digest != "" && stored[name].digest != old.digest, err
}

// source includes the node's own digest, since the label may outlive the image when another takes its name.
func source(from *engine.Image, to storedImage) string { return from.ID + "@" + to.digest }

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

// Load imports an archive into every node.
func (c *Cluster) Load(ctx context.Context, open func() (io.ReadCloser, error)) error {
	return each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		archive, err := open()
		if err != nil {
			return err
		}
		return c.importArchive(ctx, node, archive, engine.Platform{})
	})
}

// LoadOnce imports an archive into the nodes that lack the named image, whose tag must change with
// its contents. It reports whether a node also has other tags of that repository.
func (c *Cluster) LoadOnce(ctx context.Context, name string, platform engine.Platform, open func() (io.ReadCloser, error)) (otherTags bool, err error) {
	var others atomic.Bool
	err = each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		stored, err := c.storedTags(ctx, node, name[:strings.LastIndex(name, ":")])
		whole := stored[name].source == name
		if delete(stored, name); len(stored) > 0 {
			others.Store(true)
		}
		if err != nil || whole {
			return err
		}
		archive, err := open()
		if err != nil {
			return err
		}
		if err := c.importArchive(ctx, node, archive, platform); err != nil {
			return err
		}
		_, err = c.ctr(ctx, node, "images", "label", name, sourceLabel+"="+name) // Only now is it known to be whole.
		return err
	})
	return others.Load(), err
}

// RemoveOtherTags removes from every node the images of a repository, except the named ones.
func (c *Cluster) RemoveOtherTags(ctx context.Context, repository string, keep []string) error {
	return each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		stored, err := c.storedTags(ctx, node, repository)
		if err != nil {
			return err
		}
		// crictl removes an image under all its names, so one of each digest is enough, and none of one that is kept.
		byDigest := map[string]string{}
		for name, image := range stored {
			byDigest[image.digest] = name
		}
		for _, name := range keep {
			delete(byDigest, stored[name].digest)
		}
		if len(byDigest) == 0 {
			return nil
		}
		_, err = c.engine.Exec(ctx, node, nil, append([]string{"crictl", "rmi"}, slices.Sorted(maps.Values(byDigest))...)...)
		return err
	})
}
