// Package image makes the container image that tsbup's pods run:
// one layer with a Linux build of tsbup itself.
package image

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// LocalRepository names the image in a node. No registry answers to it.
const LocalRepository = "tsbup.invalid/tsbup"

const (
	entrypoint = "/tsbup"
	libraryDir = "/lib"
	rootsPath  = "/etc/ssl/certs/ca-certificates.crt"
)

// Image is cheap to make and to name. Its content is read only when it is asked for.
type Image struct {
	tag      string
	variants []variant
}

// variant is the image for one architecture.
type variant struct {
	arch  string
	layer func() (v1.Layer, error)
}

// New returns the image for nodes of the given architectures, as Go names them.
func New(ctx context.Context, architectures ...string) (*Image, error) {
	img, hash := &Image{}, sha256.New()
	for _, arch := range architectures {
		files, err := program(ctx, arch)
		if err != nil {
			return nil, fmt.Errorf("find a linux/%s build of tsbup for the cluster: %w", arch, err)
		}
		files = append(files, trustedRoots()...)
		for _, f := range files {
			fmt.Fprintln(hash, arch, f.path, f.id)
		}
		img.variants = append(img.variants, variant{arch, sync.OnceValues(func() (v1.Layer, error) { return newLayer(files) })})
	}
	img.tag = fmt.Sprintf("%.8x", hash.Sum(nil))
	return img, nil
}

// Reference returns the image's name in repository. It differs from build to build.
func (i *Image) Reference(repository string) string { return repository + ":" + i.tag }

// Prepare does the slow part of [Image.Archive] ahead of it.
func (i *Image) Prepare() error {
	_, err := i.variants[0].layer()
	return err
}

// Archive streams the image of the first architecture as "docker save" would, named
// in [LocalRepository]. It is not compressed, since it only crosses a socket.
func (i *Image) Archive() io.ReadCloser { return piped(i.write) }

func (i *Image) write(w io.Writer) error {
	tag, err := name.NewTag(i.Reference(LocalRepository))
	if err != nil {
		return err
	}
	layer, err := i.variants[0].layer()
	if err != nil {
		return err
	}
	img, err := i.variants[0].assemble(layer)
	if err != nil {
		return err
	}
	return tarball.Write(tag, img, w)
}

func (v variant) assemble(layer v1.Layer) (v1.Image, error) {
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: v.arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{entrypoint},
			User:       "65532:65532",
			// For a build that links to libc, whose resolver would load modules that are not here.
			Env: []string{"LD_LIBRARY_PATH=" + libraryDir, "GODEBUG=netdns=go"},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// trustedRoots returns this machine's authorities, with which the catalog checks brokers on the internet.
func trustedRoots() []file {
	for _, path := range []string{os.Getenv("SSL_CERT_FILE"), rootsPath, "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"} {
		if roots, err := hostFile(rootsPath, path); err == nil {
			return []file{roots}
		}
	}
	return nil
}
