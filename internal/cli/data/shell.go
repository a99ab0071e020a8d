package data

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/data"
	"github.com/tsbup/tsbup/internal/failure"
)

func newShell(s *session.Session) *cobra.Command {
	return &cobra.Command{
		Use:   "shell NAME [-- ARG...]",
		Short: "Run a service's own client, logged in",
		Long: `Run a service's own client, such as psql, logged in.

It runs in the server's container, so nothing has to be installed here, and it
reads files of this machine only on its standard input. Its exit status is tsbup's.`,
		Example: `  tsbup shell db
  tsbup shell db -- -c 'select count(*) from users'
  tsbup shell db < query.sql`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || cmd.ArgsLenAtDash() == 0 {
				return failure.Hint(errors.New("no service is named"), "for example: %s db", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runShell(cmd.Context(), s, args[0], args[1:]) },
	}
}

func runShell(ctx context.Context, s *session.Session, name string, args []string) error {
	target, err := with(s, func(c *data.Client) (data.Target, error) { return c.ForShell(ctx, name) })
	if err != nil {
		return err
	}
	if !session.IsTerminal(s.In) || !session.IsTerminal(s.Out) {
		return target.Shell(ctx, args, remotecommand.StreamOptions{Stdin: s.In, Stdout: s.Out, Stderr: s.Err})
	}
	in := int(s.In.(*os.File).Fd())
	before, err := term.MakeRaw(in)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(in, before) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	sizes := &terminalSizes{fd: int(s.Out.(*os.File).Fd()), done: ctx.Done()}
	return target.Shell(ctx, args, remotecommand.StreamOptions{Stdin: s.In, Stdout: s.Out, Tty: true, TerminalSizeQueue: sizes})
}

// terminalSizes polls, since Windows has no signal for a resize.
type terminalSizes struct {
	fd   int
	done <-chan struct{}
	last remotecommand.TerminalSize
}

func (t *terminalSizes) Next() *remotecommand.TerminalSize {
	for {
		width, height, err := term.GetSize(t.fd)
		if size := (remotecommand.TerminalSize{Width: uint16(width), Height: uint16(height)}); err == nil && size != t.last {
			t.last = size
			return &size
		}
		select {
		case <-t.done:
			return nil
		case <-time.After(250 * time.Millisecond):
		}
	}
}
