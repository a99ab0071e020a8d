package volume

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxAttribute is the kernel's limit on the names of a file's extended attributes, and on each value.
const maxAttribute = 64 << 10

// copier keeps owners, modes, times, links and extended attributes. It leaves out sockets, pipes and devices.
type copier struct {
	// linked has the first copy of each file with several names, by its inode.
	linked       map[uint64]string
	names, value [maxAttribute]byte
}

func copyContent(from, to string) error {
	names, err := content(from)
	if err != nil {
		return err
	}
	c := &copier{linked: map[uint64]string{}}
	for _, name := range names {
		if err := c.copy(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return flush(to)
}

func (c *copier) copy(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	stat := info.Sys().(*syscall.Stat_t)
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return errors.Join(os.Symlink(target, to), own(to, stat))
	case info.IsDir():
		err = c.copyDir(from, to)
	case !info.Mode().IsRegular():
		return nil
	case c.linked[stat.Ino] != "":
		return os.Link(c.linked[stat.Ino], to)
	default:
		if err = copyFile(from, to); stat.Nlink > 1 {
			c.linked[stat.Ino] = to
		}
	}
	if err != nil {
		return err
	}
	// In this order, since a change of owner clears the set-user-ID bit.
	return errors.Join(c.copyAttributes(from, to), own(to, stat), os.Chmod(to, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (c *copier) copyDir(from, to string) error {
	entries, err := os.ReadDir(from)
	if err == nil {
		err = os.Mkdir(to, 0o700)
	}
	for _, entry := range entries {
		if err == nil {
			err = c.copy(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		}
	}
	return err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// copyAttributes copies those of the user namespace, where some object stores keep their metadata.
func (c *copier) copyAttributes(from, to string) error {
	n, err := unix.Llistxattr(from, c.names[:])
	if errors.Is(err, unix.ENOTSUP) {
		return nil
	}
	for name := range strings.SplitSeq(string(c.names[:max(0, n)]), "\x00") {
		if err != nil || !strings.HasPrefix(name, "user.") {
			continue
		}
		if n, err = unix.Lgetxattr(from, name, c.value[:]); err == nil {
			err = unix.Lsetxattr(to, name, c.value[:n], 0)
		}
	}
	if err != nil {
		return &fs.PathError{Op: "copy the attributes of", Path: from, Err: err}
	}
	return nil
}

// own leaves a file to the server's own user, if that is who copies it.
func own(path string, like *syscall.Stat_t) error {
	err := os.Lchown(path, int(like.Uid), int(like.Gid))
	if errors.Is(err, fs.ErrPermission) && os.Geteuid() != 0 {
		return nil
	}
	return err
}

func flush(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	return os.NewSyscallError("syncfs", unix.Syncfs(int(file.Fd())))
}
