// Package child runs a user's command as if tsbup were not in between: signals
// go through to it, and its exit status comes back.
package child

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/tsbup/tsbup/internal/failure"
)

// Command prepares args to be run, and fails at once if there is no such program.
func Command(args []string) (*exec.Cmd, error) {
	if _, err := exec.LookPath(args[0]); err != nil {
		return nil, failure.Usagef("cannot run %q: %w", args[0], errors.Unwrap(err))
	}
	return exec.Command(args[0], args[1:]...), nil
}

// Run runs cmd to its end. It takes no context, because it is for the command
// to decide what a signal means. Any status but 0 is returned as a [failure.Exit].
func Run(cmd *exec.Cmd) error {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, passedSignals()...)
	defer signal.Stop(signals)

	if err := cmd.Start(); err != nil {
		return fmt.Errorf("run %s: %w", cmd.Args[0], err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case received := <-signals:
			if !sentToChildToo(received) {
				_ = cmd.Process.Signal(received) // It may just have ended.
			}
		case err := <-ended:
			return exitStatus(err)
		}
	}
}

// Survive is for a process that has to clean up after its child. A closed
// terminal, which would end it on the spot, ends the returned context instead;
// a closed pipe only fails the write.
func Survive(ctx context.Context) (context.Context, context.CancelFunc) {
	// Unlike with signal.Ignore, a child does not inherit this.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// exitStatus reports death by a signal as shells do.
func exitStatus(err error) error {
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return failure.Exit(128 + int(status.Signal()))
	}
	return failure.Exit(exit.ExitCode())
}
