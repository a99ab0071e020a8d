package compose

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tsbup/tsbup/internal/template/compose/podinit"
)

// MaxFilesSize bounds, when they are compressed, the files that are copied into one service's pods.
const MaxFilesSize = 64 << 20

var errTooLarge = fmt.Errorf("the service's files are larger than the limit of %d MiB, compressed", MaxFilesSize>>20)

// Files holds the files of each service as an archive.
type Files map[string]packedFiles

type packedFiles struct {
	data            []byte
	problems, notes []Note
}

// Pack reads the files and folders that the services mount. The same files give the same bytes.
func (p *Project) Pack(options Options) Files {
	files := Files{}
	for _, t := range p.translators(options) {
		if t.mounts = t.planMounts(); slices.ContainsFunc(t.mounts, mount.copied) {
			files[t.Source] = t.pack()
		}
	}
	return files
}

// packer writes the archive of one service. Writes to memory do not fail, so only its reads can.
type packer struct {
	*translator

	buffer  bytes.Buffer
	archive *tar.Writer
	result  packedFiles
}

func (t *translator) pack() packedFiles {
	p := &packer{translator: t}
	compressor, _ := gzip.NewWriterLevel(&p.buffer, gzip.BestSpeed)
	p.archive = tar.NewWriter(compressor)
	for _, m := range t.mounts {
		if err := p.addMount(m); err != nil {
			problem := t.note(at("volumes", m.target), fmt.Sprintf("copy %s: %v", shown(m.source), err), "share the folder with the nodes, by the mounts key of tsbup.yaml")
			return packedFiles{problems: []Note{problem}}
		}
	}
	_ = errors.Join(p.archive.Close(), compressor.Close())
	p.result.data = p.buffer.Bytes()
	return p.result
}

func (p *packer) addMount(m mount) error {
	entry := digest(m.target)
	emptyFolder := &tar.Header{Typeflag: tar.TypeDir, Name: entry, Mode: 0o755}
	switch {
	case !m.copied():
		return nil
	case m.source == "":
		return p.add(&tar.Header{Typeflag: tar.TypeReg, Name: entry, Mode: int64(m.mode), Size: int64(len(m.content))}, bytes.NewReader(m.content))
	case p.sources[m.source].kind == absent:
		// Whoever the service turns into must be able to write there.
		emptyFolder.Mode = 0o777
		return p.add(emptyFolder, nil)
	}

	root, err := filepath.EvalSymlinks(m.source)
	if err != nil {
		return err
	}
	var unreadable []string
	var socket string
	err = filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		rest := filepath.ToSlash(file[len(root):])
		if err == nil && info.Mode()&(fs.ModeSocket|fs.ModeNamedPipe|fs.ModeDevice) != 0 {
			socket = file
		} else if err == nil {
			err = p.addFile(path.Join(entry, rest), file, info)
		}
		switch {
		case errors.Is(err, fs.ErrPermission) && file == root && info != nil && info.IsDir():
			// It is a data folder that a container has made its own.
			unreadable = append(unreadable, file)
			return p.add(emptyFolder, nil)
		case errors.Is(err, fs.ErrPermission) && file != root:
			unreadable = append(unreadable, file)
			return nil
		case err == nil && info.IsDir() && rest != "" && slices.ContainsFunc(p.mounts, func(other mount) bool { return other.target == path.Join(m.target, rest) }):
			return filepath.SkipDir // Another mount hides it, as one often does node_modules.
		}
		return err
	})
	if len(unreadable) > 0 {
		p.result.notes = append(p.result.notes, p.note(at("volumes", m.target),
			fmt.Sprintf("what you may not read is left out: %s, and %d more", shown(unreadable[0]), len(unreadable)-1), ""))
	}
	if socket != "" {
		p.result.notes = append(p.result.notes, p.note(at("volumes", m.target), "sockets, pipes and devices are left out, such as "+shown(socket), ""))
	}
	return err
}

func (p *packer) addFile(name, file string, info fs.FileInfo) error {
	link, _ := os.Readlink(file) // It is empty for anything but a link.
	if !info.IsDir() && !info.Mode().IsRegular() && link == "" {
		return nil
	}
	full, err := tar.FileInfoHeader(info, link)
	if err != nil {
		return err
	}
	// Times are left out, or a checkout that changes nothing would restart the service.
	header := &tar.Header{Typeflag: full.Typeflag, Name: name, Linkname: link, Size: full.Size, Mode: full.Mode, Uid: full.Uid, Gid: full.Gid}
	if runtime.GOOS == "windows" {
		header.Mode = 0o755
	}
	if header.Typeflag != tar.TypeReg {
		return p.add(header, nil)
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	return p.add(header, content)
}

func (p *packer) add(header *tar.Header, content io.ReaderAt) error {
	// Nothing that a project mounts shrinks by more, and a huge file is not worth reading to find out.
	if header.Size > 32*MaxFilesSize {
		return errTooLarge
	}
	hash := sha256.New()
	fmt.Fprintln(hash, header.Typeflag, header.Mode, header.Uid, header.Gid, header.Linkname)
	if header.Size > 0 {
		if _, err := io.Copy(hash, io.NewSectionReader(content, 0, header.Size)); err != nil {
			return err
		}
	}
	header.PAXRecords = map[string]string{podinit.VersionRecord: fmt.Sprintf("%.8x", hash.Sum(nil))}
	if err := p.archive.WriteHeader(header); err != nil {
		return err
	}
	for offset := int64(0); offset < header.Size && p.buffer.Len() <= MaxFilesSize; offset += partSize {
		if _, err := io.Copy(p.archive, io.NewSectionReader(content, offset, min(partSize, header.Size-offset))); err != nil {
			return err
		}
	}
	if p.buffer.Len() > MaxFilesSize {
		return errTooLarge
	}
	return nil
}
