//go:build unix

package child

import (
	"os"
	"os/signal"
	"slices"

	"golang.org/x/sys/unix"
)

// passedSignals leaves out those that are ignored, as under nohup, so that the child inherits that.
func passedSignals() []os.Signal {
	all := []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2}
	return slices.DeleteFunc(all, signal.Ignored)
}

// sentToChildToo reports whether received came from the keyboard, which signals the
// whole foreground group. Many programs take a second Ctrl-C as an order to skip their clean-up.
func sentToChildToo(received os.Signal) bool {
	if received != unix.SIGINT && received != unix.SIGQUIT {
		return false
	}
	foreground, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && foreground == unix.Getpgrp()
}
