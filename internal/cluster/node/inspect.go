package node

import (
	"context"
	"sync"
)

// ImageState is what the nodes have under an image's name.
type ImageState struct {
	// Digest is empty if they have none.
	Digest string
	// Outdated is true if the engine has another.
	Outdated bool
	// Partial is true if some node lacks it.
	Partial bool
}

// InspectImages tells what [Cluster.EnsureImages] would find, and changes nothing.
func (c *Cluster) InspectImages(ctx context.Context, images ...string) (map[string]ImageState, error) {
	names, err := fullNames(images)
	if len(names) == 0 {
		return nil, err
	}
	var mu sync.Mutex
	states := map[string]ImageState{}
	err = each(ctx, c.Nodes(), func(ctx context.Context, node string) error {
		stored, err := c.stored(ctx, node, names...)
		if err != nil {
			return err
		}
		for i, ref := range images {
			image, err := c.engine.Image(ctx, ref)
			if err != nil {
				return err
			}
			mu.Lock()
			state, held := states[ref], stored[names[i]]
			state.Digest = max(state.Digest, held.digest) // Whichever node answers first.
			state.Partial = state.Partial || held.digest == ""
			state.Outdated = state.Outdated || held.digest != "" && image != nil && held.source != source(image, held)
			states[ref] = state
			mu.Unlock()
		}
		return nil
	})
	return states, err
}
