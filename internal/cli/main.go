// Package cli is the tsbup command line: the tree of commands, and the one
// place where an error becomes a message and an exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/failure"
)

// Main runs the command line args, whose first word names the program, and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	s := &session.Session{In: stdin, Out: stdout, Err: stderr}
	args, s.Plugin = pluginArgs(args)
	root := NewRoot(s)
	root.SetArgs(args)

	// Whatever cobra reports before a command runs is wrong usage.
	running := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return err
		}
		running = true
		if !cmd.HasParent() || cmd.Parent().Name() != "serve" {
			silenceLibraries()
		}
		return s.Prepare(cmd)
	}

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
	case !running && len(failure.Hints(err)) == 0:
		err = failure.Hint(failure.Usage(err), "see: %s --help", cmd.CommandPath())
	case !running:
		err = failure.Usage(err)
	case ctx.Err() != nil:
		err = errors.Join(err, context.Canceled)
	}
	report(s, err)
	return failure.Status(err)
}

// silenceLibraries keeps client-go's retries and warnings off the user's terminal.
func silenceLibraries() {
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
}

func report(s *session.Session, err error) {
	var exit failure.Exit
	if err == nil || errors.As(err, &exit) {
		return
	}
	w := output.Safe(s.Err)
	if failure.Status(err) == failure.StatusInterrupted {
		fmt.Fprintln(w, "interrupted")
	} else {
		fmt.Fprintln(w, "error:", strings.TrimSpace(err.Error()))
	}
	for _, hint := range failure.Hints(err) {
		fmt.Fprintln(w, "hint:", s.AsInvoked(hint))
	}
}

// pluginArgs returns the arguments that follow the program's name, and whether
// that is one under which kubectl finds a plugin, or the plugin's completions.
func pluginArgs(args []string) (_ []string, isPlugin bool) {
	switch strings.TrimSuffix(filepath.Base(args[0]), ".exe") {
	case "kubectl-service_catalog":
		return args[1:], true
	case "kubectl_complete-service_catalog":
		return append([]string{cobra.ShellCompRequestCmd}, args[1:]...), true
	}
	return args[1:], false
}

// presentAsPlugin makes the help of cmd and its subcommands speak of kubectl.
func presentAsPlugin(s *session.Session, cmd *cobra.Command) {
	if !cmd.HasParent() {
		cmd.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: session.PluginCommand}
	}
	cmd.Long, cmd.Example = s.AsInvoked(cmd.Long), s.AsInvoked(cmd.Example)
	for _, sub := range cmd.Commands() {
		presentAsPlugin(s, sub)
	}
}
