package engine

import (
	"archive/tar"
	"context"
	"fmt"
	"io"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	dockerspec "github.com/moby/docker-image-spec/specs-go/v1"
	"k8s.io/utils/ptr"
)

// maxFileSize bounds what is read of a file in an image.
const maxFileSize = 1 << 20

// Config returns the settings that img gives its containers.
func (e *Engine) Config(ctx context.Context, img *Image) (dockerspec.DockerOCIImageConfig, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	found, err := e.api.ImageInspect(ctx, img.Name)
	return ptr.Deref(found.Config, dockerspec.DockerOCIImageConfig{}), e.explain(err)
}

// ReadFiles returns the text of files in img, by path, without those that it lacks.
// The engine reads only from a container, so this makes one that never starts.
func (e *Engine) ReadFiles(ctx context.Context, img *Image, paths ...string) (map[string]string, error) {
	created, err := e.api.ContainerCreate(ctx, &container.Config{Image: img.ID, Entrypoint: []string{"none"}, NetworkDisabled: true}, nil, nil, nil, "")
	if err != nil {
		return nil, fmt.Errorf("read image %s: %w", img.Name, err)
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
		defer cancel()
		_ = e.Remove(ctx, created.ID) // The engine finishes a removal by itself.
	}()

	files := map[string]string{}
	for _, path := range paths {
		if text, err := e.readFile(ctx, created.ID, path); err == nil {
			files[path] = text
		} else if !cerrdefs.IsNotFound(err) {
			return nil, fmt.Errorf("read %s of image %s: %w", path, img.Name, err)
		}
	}
	return files, nil
}

func (e *Engine) readFile(ctx context.Context, id, path string) (string, error) {
	content, stat, err := e.api.CopyFromContainer(ctx, id, path)
	if err != nil {
		return "", err
	}
	defer content.Close()
	if stat.LinkTarget != "" && stat.LinkTarget != path { // The engine has followed every link.
		return e.readFile(ctx, id, stat.LinkTarget)
	}
	archive := tar.NewReader(content)
	if _, err := archive.Next(); err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(archive, maxFileSize))
	return string(data), err
}
