package image

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/tsbup/tsbup/internal/safefile"
	"github.com/tsbup/tsbup/internal/version"
)

// compile builds tsbup for linux/arch from the source of the running program,
// and returns the path of the result. Go does nothing when that is up to date.
func compile(ctx context.Context, arch string) (string, error) {
	source, err := sourceDir(ctx)
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(cache, "tsbup", fmt.Sprintf("tsbup-linux-%s-%.8s", arch, digest([]byte(source))))
	// Go tests run side by side, and "go build" may copy its result into place bit by bit.
	release, err := safefile.LockName(ctx, filepath.Base(binary), nil)
	if err != nil {
		return "", err
	}
	defer release()
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", binary,
		"-ldflags=-s -w -X "+module+"/internal/version.release="+version.String(), mainPackage)
	cmd.Dir = source
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch, "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compile it: %w\n%s", err, bytes.TrimSpace(out))
	}
	return binary, nil
}

// sourceDir returns the folder that this program was compiled from, or else a download of its version.
func sourceDir(ctx context.Context) (string, error) {
	if _, here, _, ok := runtime.Caller(0); ok && filepath.IsAbs(here) {
		if _, err := os.Stat(here); err == nil {
			return filepath.Join(here, "..", "..", "..", ".."), nil
		}
	}
	out, err := exec.CommandContext(ctx, "go", "mod", "download", "-json", module+"@"+version.String()).Output()
	var download struct{ Dir, Error string }
	if json.Unmarshal(out, &download) == nil && download.Error != "" {
		err = errors.New(download.Error)
	}
	if err != nil {
		return "", fmt.Errorf("get its source: %w", err)
	}
	return download.Dir, nil
}
