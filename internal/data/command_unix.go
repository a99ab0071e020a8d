//go:build !windows

package data

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand stays in tsbup's process group, so that Ctrl-C reaches all that it starts.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-ec", line)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}
