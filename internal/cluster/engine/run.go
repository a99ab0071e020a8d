package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
)

// removeTimeout lets an interrupted command end soon. The engine finishes a removal by itself.
const removeTimeout = 2 * time.Second

// Inspect returns the container with a name or an ID, or nil if there is none.
func (e *Engine) Inspect(ctx context.Context, name string) (*Container, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	found, err := e.api.ContainerInspect(ctx, name)
	if cerrdefs.IsNotFound(err) {
		return nil, nil
	}
	return &found, e.explain(err)
}

// Run creates and starts a container, and returns once it has logged a match for ready.
// One that does not get that far is removed.
func (e *Engine) Run(ctx context.Context, name string, config *container.Config, host *container.HostConfig, ready *regexp.Regexp) error {
	created, err := e.api.ContainerCreate(ctx, config, host, nil, nil, name)
	if err != nil {
		return fmt.Errorf("create %s: %w", name, err)
	}
	if err = e.api.ContainerStart(ctx, created.ID, container.StartOptions{}); err == nil {
		err = e.AwaitLog(ctx, name, time.Time{}, ready)
	}
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
		defer cancel()
		return errors.Join(fmt.Errorf("start %s: %w", name, err), e.Remove(ctx, created.ID))
	}
	return nil
}

// Load puts the images of an archive in the engine's store.
func (e *Engine) Load(ctx context.Context, archive io.Reader) error {
	response, err := e.api.ImageLoad(ctx, archive)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return awaitProgress(response.Body)
}

// RemoveUnusedImage removes an image unless a container has it.
func (e *Engine) RemoveUnusedImage(ctx context.Context, ref string) error {
	_, err := e.api.ImageRemove(ctx, ref, image.RemoveOptions{PruneChildren: true})
	if cerrdefs.IsConflict(err) || cerrdefs.IsNotFound(err) {
		return nil
	}
	return err
}
