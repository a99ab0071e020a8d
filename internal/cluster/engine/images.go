package engine

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/jsonmessage"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/tsbup/tsbup/internal/failure"
)

// Image is an image in the engine's store.
type Image struct {
	// Name is a reference by which the engine finds it.
	Name     string
	ID       string
	Platform Platform
	Tags     []string
}

// ParseReference checks the name of an image, and completes it with the default registry and tag.
func ParseReference(ref string) (reference.Named, error) {
	named, err := reference.ParseDockerRef(ref)
	if err != nil {
		return nil, failure.Usagef("%q is not the name of an image: %w", ref, err)
	}
	return named, nil
}

// Image looks for ref in the engine's store, and returns nil if it is not there.
// In Docker's classic store an image restored by "docker load" has no digest, so
// one that has the tag of a TAG@DIGEST reference and no digest at all counts as well.
func (e *Engine) Image(ctx context.Context, ref string) (*Image, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	found, err := e.api.ImageInspect(ctx, ref)
	if tagged := WithoutDigest(ref); cerrdefs.IsNotFound(err) && tagged != ref {
		ref = tagged
		if found, err = e.api.ImageInspect(ctx, ref); err == nil && hasDigest(found) {
			return nil, nil
		}
	}
	if cerrdefs.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, e.explain(err)
	}
	return &Image{Name: ref, ID: found.ID, Platform: Platform{found.Architecture, found.Variant}, Tags: found.RepoTags}, nil
}

func hasTag(ref string) bool { return strings.LastIndex(ref, ":") > strings.LastIndex(ref, "/") }

// WithoutDigest returns the TAG of a TAG@DIGEST reference, and any other reference as it is.
func WithoutDigest(ref string) string {
	if tagged, _, _ := strings.Cut(ref, "@"); hasTag(tagged) {
		return tagged
	}
	return ref
}

// hasDigest is true of every image in Docker's containerd store, which alone gives a descriptor.
func hasDigest(found image.InspectResponse) bool {
	return len(found.RepoDigests) > 0 || found.Descriptor != nil
}

// Ensure returns the image ref, which it pulls, with the user's registry logins, if the engine lacks it.
func (e *Engine) Ensure(ctx context.Context, ref string) (*Image, error) {
	if _, err := ParseReference(ref); err != nil {
		return nil, err
	}
	if found, err := e.Image(ctx, ref); found != nil || err != nil {
		return found, err
	}
	if err := e.Pull(ctx, ref); err != nil {
		return nil, failure.Hint(err, "check its name, the network and your login with: %s pull %s", e.Command, ref)
	}
	found, err := e.Image(ctx, ref)
	if found == nil && err == nil {
		err = fmt.Errorf("pull image %s: the engine reported success but does not have it", ref)
	}
	if err != nil {
		return nil, err
	}
	// A pull by digest sets no tag, and without one "docker save" writes an image with no name.
	if tagged := WithoutDigest(ref); tagged != ref {
		if other, err := e.Image(ctx, tagged); other == nil && err == nil {
			return found, e.api.ImageTag(ctx, found.ID, tagged)
		}
	}
	return found, nil
}

// EnsureAll is [Engine.Ensure] for all of refs at once. It returns an error, or nil, for each.
func (e *Engine) EnsureAll(ctx context.Context, refs []string) []error {
	errs := make([]error, len(refs))
	var group sync.WaitGroup
	for i, ref := range refs {
		group.Go(func() { _, errs[i] = e.Ensure(ctx, ref) })
	}
	group.Wait()
	return errs
}

// Pull gets ref from its registry, even if the engine has an image of that name.
func (e *Engine) Pull(ctx context.Context, ref string) error {
	progress, err := e.api.ImagePull(ctx, ref, image.PullOptions{RegistryAuth: login(ctx, ref)})
	if err == nil {
		defer progress.Close()
		err = awaitProgress(progress)
	}
	if err != nil {
		return fmt.Errorf("pull image %s: %w", ref, err)
	}
	return nil
}

// awaitProgress reads a stream of progress messages to its end, or to the error in it.
func awaitProgress(progress io.Reader) error {
	return jsonmessage.DisplayJSONMessagesStream(progress, io.Discard, 0, false, nil)
}

// login returns the user's credentials for ref's registry. If they cannot be
// had it returns none, since most images need none.
func login(ctx context.Context, ref string) string {
	parsed, err := name.ParseReference(ref)
	if err != nil {
		return ""
	}
	authenticator, err := authn.Resolve(ctx, authn.DefaultKeychain, parsed.Context())
	if err != nil {
		return ""
	}
	auth, err := authn.Authorization(ctx, authenticator)
	if err != nil {
		return ""
	}
	encoded, _ := registry.EncodeAuthConfig(registry.AuthConfig{
		Username: auth.Username, Password: auth.Password, IdentityToken: auth.IdentityToken, RegistryToken: auth.RegistryToken,
	})
	return encoded
}

// Save streams an archive of img. Where the engine can, it leaves out the other
// platforms of a multi-platform image, whose layers it does not have.
func (e *Engine) Save(ctx context.Context, img *Image) (io.ReadCloser, error) {
	var options []client.ImageSaveOption
	if versions.GreaterThanOrEqualTo(e.api.ClientVersion(), "1.48") && img.Platform.Known() {
		options = append(options, client.ImageSaveWithPlatforms(img.Platform.oci()))
	}
	ref := img.Name
	if !hasTag(ref) {
		ref += ":latest" // Or the engine would write every tag of the repository.
	}
	archive, err := e.api.ImageSave(ctx, []string{ref}, options...)
	if err != nil {
		return nil, fmt.Errorf("read image %s from the engine: %w", img.Name, err)
	}
	return archive, nil
}
