// Package image makes, in memory, the container image that tsbup's pods run:
// one layer with a Linux build of tsbup itself.
package image

import (
	"archive/tar"
	"bytes"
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
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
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

// file is a member of the layer.
type file struct {
	path string
	// id changes whenever the content does.
	id   string
	read func() ([]byte, error)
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
		img.variants = append(img.variants, variant{arch, sync.OnceValues(func() (v1.Layer, error) { return buildLayer(files) })})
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
func (i *Image) Archive() io.ReadCloser {
	r, w := io.Pipe()
	go func() { w.CloseWithError(i.write(w)) }()
	return r
}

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

func buildLayer(files []file) (v1.Layer, error) {
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	for _, f := range files {
		data, err := f.read()
		if err != nil {
			return nil, fmt.Errorf("build tsbup's image: %w", err)
		}
		buffer.Grow(len(data) + 1<<20) // With room for the small files that follow.
		if err := archive.WriteHeader(&tar.Header{Name: f.path[1:], Mode: 0o555, Size: int64(len(data))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(data); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	layer := static.NewLayer(buffer.Bytes(), types.DockerUncompressedLayer)
	_, err := layer.Digest() // Which it remembers.
	return layer, err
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

// hostFile returns the file at source as the member at path.
func hostFile(path, source string) (file, error) {
	data, err := os.ReadFile(source)
	return file{path, digest(data), func() ([]byte, error) { return data, nil }}, err
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
