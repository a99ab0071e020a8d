// Package safefile writes a file so that a crash or a full disk leaves it with
// either its old content or all of the new, and keeps processes from changing
// one thing at once. A lock is a file that exists only while it is needed, and
// that the system frees when its holder dies.
package safefile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// maxLinks is how many symbolic links are followed, as in Linux.
const maxLinks = 40

// Write gives the file at path the content data and the mode perm, less the umask.
// A link to it stays a link, and its owner stays its owner.
func Write(path string, data []byte, perm fs.FileMode) error {
	err := replace(followLinks(path), data, perm)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: path, Err: pathErr.Err} // The temporary file means nothing to the user.
	}
	return err
}

func replace(path string, data []byte, perm fs.FileMode) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, perm) // Such as /dev/null, which must not be renamed over.
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if old != nil {
		keepOwner(file, old)
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err = os.Rename(file.Name(), path); errors.Is(err, syscall.EBUSY) {
		return overwrite(path, data)
	}
	return err
}

// overwrite is for a file that is a mount point, as one shared with a container is, and so cannot be replaced.
// It writes the end first, so that a full disk shows while the old content is still there.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	old, err := file.Stat()
	if err != nil {
		return err
	}
	kept := min(old.Size(), int64(len(data)))
	if _, err := file.WriteAt(data[kept:], kept); err != nil {
		return errors.Join(err, file.Truncate(old.Size()))
	}
	if _, err := file.WriteAt(data[:kept], 0); err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(len(data))), file.Sync())
}

// followLinks returns the file that path stands for, which need not exist.
func followLinks(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}
