package data

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand passes the line as it is, since cmd does not undo Go's quoting.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return cmd
}
