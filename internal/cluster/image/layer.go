package image

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// file is a member of the layer.
type file struct {
	path string
	// id changes whenever the content does.
	id   string
	open func() (content io.ReadCloser, size int64, err error)
}

// hostFile returns the file at source as the member at path.
func hostFile(path, source string) (file, error) {
	data, err := os.ReadFile(source)
	return file{path, digest(data), func() (io.ReadCloser, int64, error) { return inMemory(data, nil) }}, err
}

func inMemory(data []byte, err error) (io.ReadCloser, int64, error) {
	return io.NopCloser(bytes.NewReader(data)), int64(len(data)), err
}

func onDisk(path string) (io.ReadCloser, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	content, err := os.Open(path)
	return content, info.Size(), err
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// layer is a tar that is not compressed. It is written anew for each reader,
// since to fill a hundred megabytes of new memory takes longer than that.
type layer struct {
	files []file
	hash  v1.Hash
	size  int64
}

func newLayer(files []file) (v1.Layer, error) {
	l := &layer{files: files}
	content := piped(l.write)
	defer content.Close()
	var err error
	if l.hash, l.size, err = v1.SHA256(content); err != nil {
		return nil, fmt.Errorf("build tsbup's image: %w", err)
	}
	return l, nil
}

func (l *layer) Digest() (v1.Hash, error)             { return l.hash, nil }
func (l *layer) DiffID() (v1.Hash, error)             { return l.hash, nil }
func (l *layer) Size() (int64, error)                 { return l.size, nil }
func (l *layer) MediaType() (types.MediaType, error)  { return types.DockerUncompressedLayer, nil }
func (l *layer) Compressed() (io.ReadCloser, error)   { return piped(l.write), nil }
func (l *layer) Uncompressed() (io.ReadCloser, error) { return piped(l.write), nil }

func (l *layer) write(w io.Writer) error {
	archive := tar.NewWriter(w)
	for _, f := range l.files {
		if err := f.addTo(archive); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (f file) addTo(archive *tar.Writer) error {
	content, size, err := f.open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := archive.WriteHeader(&tar.Header{Name: f.path[1:], Mode: 0o555, Size: size}); err != nil {
		return err
	}
	_, err = io.Copy(archive, content)
	return err
}

// piped returns what write writes.
func piped(write func(io.Writer) error) io.ReadCloser {
	r, w := io.Pipe()
	go func() { w.CloseWithError(write(w)) }()
	return r
}
