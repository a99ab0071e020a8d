package safefile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"k8s.io/apimachinery/pkg/util/wait"
)

const retryInterval = 10 * time.Millisecond

// LockName takes this user's lock of the given name. If it has to wait, it first calls waiting.
func LockName(ctx context.Context, name string, waiting func()) (release func(), err error) {
	dir, err := os.UserCacheDir()
	if dir = filepath.Join(dir, "tsbup"); err != nil || os.MkdirAll(dir, 0o700) != nil {
		dir = os.TempDir()
	}
	path := filepath.Join(dir, "tsbup-"+url.QueryEscape(name)+".lock")
	return acquire(ctx, func() (func(), error) {
		release, err := tryLock(flock.New(path), func(fs.FileInfo) bool { return true })
		if release == nil && err == nil && waiting != nil {
			waiting()
			waiting = nil
		}
		return release, err
	})
}

// LockFile takes the lock that kubectl and kind take on a file: to them, whoever
// creates PATH.lock holds it. Theirs are empty and ours are not, so that one
// left by a tsbup that was killed can be taken over, and theirs never is.
func LockFile(ctx context.Context, path string) (release func(), err error) {
	path += ".lock"
	return acquire(ctx, func() (func(), error) {
		if err := createSigned(path); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		signed := func(info fs.FileInfo) bool { return info.Size() > 0 }
		if info, err := os.Stat(path); err != nil || !signed(info) {
			return nil, nil
		}
		return tryLock(flock.New(path, flock.SetFlag(os.O_RDONLY)), signed)
	})
}

// createSigned links a finished file into place, since a kill must not leave an empty one.
// Where a file system has no links, it takes that risk.
func createSigned(path string) error {
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	if err := writeSignature(draft); err != nil {
		return err
	}
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return writeSignature(path)
}

func writeSignature(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("tsbup\n")
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func acquire(ctx context.Context, try func() (func(), error)) (release func(), err error) {
	err = wait.PollUntilContextCancel(ctx, retryInterval, true, func(context.Context) (done bool, err error) {
		release, err = try()
		return release != nil, err
	})
	if err != nil {
		return nil, fmt.Errorf("take lock: %w", err)
	}
	return release, nil
}

// tryLock returns a nil function if someone else has the lock.
func tryLock(file *flock.Flock, usable func(fs.FileInfo) bool) (release func(), err error) {
	if locked, err := file.TryLock(); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if !locked {
		return nil, err
	}
	// The previous holder may have removed the file after we opened it.
	held, heldErr := file.Stat()
	current, currentErr := os.Stat(file.Path())
	if heldErr != nil || currentErr != nil || !os.SameFile(held, current) || !usable(held) {
		return nil, file.Unlock()
	}
	return func() {
		if runtime.GOOS == "windows" {
			_ = file.Unlock() // An open file cannot be removed there, which also protects the next holder's.
		}
		_ = os.Remove(file.Path())
		_ = file.Unlock()
	}, nil
}
