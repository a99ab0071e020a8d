package podinit

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
)

// put makes name, within root, the folder, file or link that header describes. A folder that
// is there stays, since a running pod may have mounted it. Anything else is replaced.
func put(root *os.Root, name string, header *tar.Header, content io.Reader) error {
	old, err := root.Lstat(name)
	stays := err == nil && old.IsDir() && header.Typeflag == tar.TypeDir
	if err == nil && !stays {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	switch {
	case stays:
	case header.Typeflag == tar.TypeDir:
		err = root.Mkdir(name, 0o700)
	case header.Typeflag == tar.TypeSymlink:
		if err := root.Symlink(header.Linkname, name); err != nil {
			return err
		}
		return root.Lchown(name, header.Uid, header.Gid)
	default:
		err = putFile(root, name, content)
	}
	if err != nil {
		return err
	}
	// In this order, since a change of owner clears the set-user-ID bit.
	if err := root.Chown(name, header.Uid, header.Gid); err != nil {
		return err
	}
	return root.Chmod(name, header.FileInfo().Mode()&(fs.ModePerm|fs.ModeSetuid|fs.ModeSetgid|fs.ModeSticky))
}

func putFile(root *os.Root, name string, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func exists(root *os.Root, name string) bool {
	_, err := root.Lstat(name)
	return err == nil
}
