package engine

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/volume"
)

// RemoveVolumes removes the volumes that have a label whose key matches, except those that a container uses.
func (e *Engine) RemoveVolumes(ctx context.Context, labelKey *regexp.Regexp) error {
	list, err := e.api.VolumeList(ctx, volume.ListOptions{})
	if err != nil {
		return e.explain(err)
	}
	for _, found := range list.Volumes {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(found.Labels)), labelKey.MatchString) {
			continue
		}
		if err := e.api.VolumeRemove(ctx, found.Name, false); err != nil && !cerrdefs.IsNotFound(err) && !cerrdefs.IsConflict(err) {
			return fmt.Errorf("remove volume %s: %w", found.Name, err)
		}
	}
	return nil
}
