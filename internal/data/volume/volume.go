// Package volume copies and replaces what is on the volumes of a server that is not running.
// It runs in a pod of tsbup's own image, since the server's may have no tools at all.
package volume

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The pod has each of the server's volumes in LiveDir, and a copy of it under the same name in CopyDir.
const (
	LiveDir = "/.tsbup/live"
	CopyDir = "/.tsbup/copy"
)

// Action is something that is done to each volume.
type Action string

// The values of [Action].
const (
	// Wait keeps the pod there for the others.
	Wait Action = "wait"
	// Save fills an empty copy from the live volume, and Fill an empty live volume from the copy.
	Save Action = "save"
	Fill Action = "fill"
	// Stage puts the copy beside the live data, StageEmpty an empty folder, and Unstage removes either.
	Stage      Action = "stage"
	StageEmpty Action = "stage-empty"
	Unstage    Action = "unstage"
	// Swap makes what is staged the live data. It needs no room, and can be repeated after a kill.
	Swap Action = "swap"
)

// New data is in the first folder while the old is still there, and in the second while it moves into place.
const (
	staged  = ".tsbup-staged"
	placing = ".tsbup-placing"
)

// Run returns once what it did is on the disk.
func (a Action) Run(ctx context.Context, liveDir, copyDir string) error {
	if a == Wait {
		<-ctx.Done()
		return nil
	}
	volumes, err := os.ReadDir(liveDir)
	if err != nil {
		return err
	}
	for _, volume := range volumes {
		if err := a.apply(filepath.Join(liveDir, volume.Name()), filepath.Join(copyDir, volume.Name())); err != nil {
			return fmt.Errorf("volume %s: %w", volume.Name(), err)
		}
	}
	return nil
}

func (a Action) apply(live, copied string) error {
	switch a {
	case Save:
		return copyContent(live, copied)
	case Fill:
		return errors.Join(removeContent(live), copyContent(copied, live)) // An init container may run again.
	case Stage, StageEmpty:
		dir := filepath.Join(live, staged)
		if err := errors.Join(remove(dir), os.Mkdir(dir, 0o700)); err != nil {
			return err
		} else if a == StageEmpty {
			return flush(live)
		}
		return copyContent(copied, dir)
	case Unstage:
		return remove(filepath.Join(live, staged))
	case Swap:
		return swap(live)
	}
	return fmt.Errorf("there is no action %q", a)
}

func swap(live string) error {
	from := filepath.Join(live, placing)
	if _, err := os.Lstat(filepath.Join(live, staged)); err == nil {
		if err := errors.Join(removeContent(live), remove(from)); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(live, staged), from); err != nil {
			return err
		}
	}
	names, err := content(from)
	if errors.Is(err, fs.ErrNotExist) {
		return flush(live)
	} else if err != nil {
		return err
	}
	for _, name := range names {
		if err := move(filepath.Join(from, name), filepath.Join(live, name)); err != nil {
			return err
		}
	}
	return errors.Join(os.Remove(from), flush(live))
}

// content returns the names at the top of a volume that are the server's.
func content(dir string) (names []string, _ error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !slices.Contains([]string{staged, placing, "lost+found"}, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func removeContent(dir string) error {
	names, err := content(dir)
	for _, name := range names {
		err = errors.Join(err, remove(filepath.Join(dir, name)))
	}
	return err
}

// remove also takes the folders that their owner has made read-only.
func remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // What stays in the way is reported below.
		}
		return nil
	})
	return os.RemoveAll(path)
}

func move(from, to string) error {
	info, err := os.Lstat(from)
	if err == nil {
		err = remove(to)
	}
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode()&0o200 != 0 {
		return os.Rename(from, to)
	}
	// A folder that gets another parent is written to.
	return errors.Join(os.Chmod(from, info.Mode()|0o200), os.Rename(from, to), os.Chmod(to, info.Mode()))
}
