package image

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/tsbup/tsbup/internal/failure"
)

// CheckRepository reports a repository that [Image.Push] would not understand.
func CheckRepository(repository string) error {
	if _, err := name.NewRepository(repository, name.StrictValidation); err != nil {
		return failure.Hint(failure.Usagef("%q is not a repository: %w", repository, err), "give it as HOST/REPO with no tag, such as ghcr.io/me/tsbup")
	}
	return nil
}

// Push uploads the image with the user's Docker credentials, unless repository has it.
func (i *Image) Push(ctx context.Context, repository string) error {
	tag, err := name.NewTag(i.Reference(repository))
	if err != nil {
		return err
	}
	if err := i.push(tag, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return failure.Hint(fmt.Errorf("push %s: %w", tag, err), "check the address, and log in with: docker login %s", tag.RegistryStr())
	}
	return nil
}

func (i *Image) push(tag name.Tag, options ...remote.Option) error {
	if _, err := remote.Head(tag, options...); err == nil {
		return nil
	}
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, v := range i.variants {
		plain, err := v.layer()
		if err != nil {
			return err
		}
		compressed, err := tarball.LayerFromOpener(plain.Uncompressed, tarball.WithCompressedCaching)
		if err != nil {
			return err
		}
		img, err := v.assemble(compressed)
		if err != nil {
			return err
		}
		platform := &v1.Platform{OS: "linux", Architecture: v.arch}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return remote.WriteIndex(tag, index, options...)
}
