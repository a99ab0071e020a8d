package kubeconfig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/safefile"
)

// lockTimeout is far longer than any live program holds the lock.
const lockTimeout = 10 * time.Second

// edit applies change to the file at path, which it touches only if that makes a difference.
func edit(ctx context.Context, path string, change func(*api.Config)) error {
	if data, err := changed(path, change); data == nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("write kubeconfig: %w", err)
	}

	lockCtx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	release, err := safefile.LockFile(lockCtx, path)
	if errors.Is(err, context.DeadlineExceeded) {
		return failure.Hint(fmt.Errorf("write kubeconfig: another program holds %s.lock", path), "if none is running, remove that file")
	} else if err != nil {
		return fmt.Errorf("write kubeconfig: %w", err)
	}
	defer release()

	data, err := changed(path, change)
	if data == nil {
		return err
	}
	return safefile.Write(path, data, 0o600)
}

// changed returns what the file would hold after change, or nil if that is what it holds now.
func changed(path string, change func(*api.Config)) ([]byte, error) {
	config, err := read(path)
	if err != nil {
		return nil, err
	}
	before, err := clientcmd.Write(*config)
	if err != nil {
		return nil, err
	}
	change(config)
	after, err := clientcmd.Write(*config)
	if err != nil || bytes.Equal(before, after) {
		return nil, err
	}
	return after, nil
}

func read(path string) (*api.Config, error) {
	config, err := clientcmd.LoadFromFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return api.NewConfig(), nil
	} else if err != nil {
		return nil, failure.Hint(failure.Usagef("read kubeconfig %s: %w", path, err), "repair it, or name another with --kubeconfig")
	}
	return config, nil
}
