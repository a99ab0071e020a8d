package podinit

import (
	"archive/tar"
	"io/fs"
	"os"
	"path/filepath"
)

// unfinished marks a store whose content is not all there yet.
const unfinished = "unfinished"

func (v Volume) fill() error {
	root, err := os.OpenRoot(v.Store)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(Content, 0o755); err != nil {
		return err
	}
	if entries, err := fs.ReadDir(root.FS(), Content); err != nil || len(entries) > 0 && !exists(root, unfinished) {
		return err
	}
	if info, err := os.Stat(v.From); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // The image has no such folder, so the volume starts empty.
	}
	from, err := filepath.EvalSymlinks(v.From)
	if err != nil {
		return err
	}

	if err := root.WriteFile(unfinished, nil, 0o600); err != nil {
		return err
	}
	err = filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return copyEntry(root, filepath.Join(Content, path[len(from):]), path, info)
	})
	if err != nil {
		return err
	}
	return root.Remove(unfinished)
}

func copyEntry(root *os.Root, name, path string, info fs.FileInfo) error {
	link, _ := os.Readlink(path) // It is empty for anything but a link.
	if !info.IsDir() && !info.Mode().IsRegular() && link == "" {
		return nil
	}
	header, err := tar.FileInfoHeader(info, link)
	if err != nil {
		return err
	}
	if header.Typeflag != tar.TypeReg {
		return put(root, name, header, nil)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := put(root, name, header, file); err != nil {
		return err
	}
	// Build tools take a cache for stale by its times.
	return root.Chtimes(name, header.ModTime, header.ModTime)
}
