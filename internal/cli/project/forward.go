package project

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/connect"
)

// NewForward returns the forward command.
func NewForward(s *session.Session) *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{
		Use:   "forward",
		Short: "Keep the bound services and the web sites open on this machine",
		Long: `Keep the bound services and the web sites open on this machine.

The ports are the same from run to run, so an editor or a database client needs
setting up only once; "tsbup env" prints the variables that go with them.
Services that appear later are added. It runs until it is interrupted.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runForward(cmd.Context(), s, format) },
	}
	format.AddFlag(cmd)
	return cmd
}

func runForward(ctx context.Context, s *session.Session, format output.Format) error {
	target, err := s.Target()
	if err != nil {
		return err
	}
	first := true
	return connect.Keep(ctx, target.Context, connectOptions(s, target), func(forwards []connect.Forward) error {
		if format == output.YAML && !first {
			fmt.Fprintln(s.Out, "---")
		}
		err := format.Print(s.Out, forwards, func(w io.Writer) error { return printForwards(w, forwards, first) })
		if first && len(forwards) == 0 {
			fmt.Fprintf(s.Err, "Namespace %s has no bound service or web site yet. Waiting for one; Ctrl-C stops.\n", target.Namespace)
		} else if first {
			fmt.Fprintln(s.Err, "Forwarding; Ctrl-C stops. For the variables, in another shell: tsbup env")
		}
		first = false
		return err
	})
}

func printForwards(w io.Writer, forwards []connect.Forward, header bool) error {
	var rows [][]string
	if header && len(forwards) > 0 {
		rows = append(rows, []string{"SERVICE", "ADDRESS", "BINDING"})
	}
	for _, f := range forwards {
		address := cmp.Or(f.URL, fmt.Sprint("127.0.0.1:", f.LocalPort))
		rows = append(rows, []string{fmt.Sprint(f.Host(), ":", f.Port), address, strings.Join(f.Bindings, ",")})
	}
	return output.Table(w, rows)
}
