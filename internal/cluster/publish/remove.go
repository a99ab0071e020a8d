package publish

import (
	"context"
	"fmt"

	"github.com/tsbup/tsbup/internal/cluster/engine"
)

// Stop closes the cluster's ports until [Container.Serve] is called again.
func (c Container) Stop(ctx context.Context) error {
	found, err := c.find(ctx)
	if found == nil {
		return err
	}
	return c.Engine.Stop(ctx, found.ID)
}

// Remove removes the proxy, if there is one.
func (c Container) Remove(ctx context.Context) error {
	found, err := c.find(ctx)
	if found == nil {
		return err
	}
	return remove(ctx, c.Engine, found)
}

// RemoveOrphans removes the proxies whose clusters were deleted by other means, such as kind's.
func RemoveOrphans(ctx context.Context, e *engine.Engine) error {
	proxies, err := e.Containers(ctx, clusterLabel)
	if err != nil {
		return err
	}
	for _, found := range proxies {
		node, err := e.Inspect(ctx, found.Config.Labels[nodeLabel])
		if node == nil && err == nil {
			err = remove(ctx, e, &found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func remove(ctx context.Context, e *engine.Engine, found *engine.Container) error {
	if err := e.Remove(ctx, found.ID); err != nil {
		return fmt.Errorf("remove %s: %w", found.Name, err)
	}
	releaseImage(ctx, e, found)
	return nil
}

// releaseImage keeps the images of old builds from piling up in the engine. One that stays does no other harm.
func releaseImage(ctx context.Context, e *engine.Engine, removed *engine.Container) {
	_ = e.RemoveUnusedImage(ctx, removed.Config.Image)
}
