package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/data"
)

// result is what a command that changes data prints.
type result struct {
	Name     string   `json:"name,omitempty"`
	Services []string `json:"services"`
}

func (r result) print(s *session.Session, format output.Format, did string) error {
	return format.Print(s.Out, r, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "%s: %s\n", strings.TrimSpace(did+" "+r.Name), strings.Join(r.Services, ", "))
		return err
	})
}

type resetOptions struct {
	yes    bool
	format output.Format
}

func newReset(s *session.Session) *cobra.Command {
	var o resetOptions
	cmd := &cobra.Command{
		Use:   "reset [SERVICE...]",
		Short: "Take services back to the baseline: empty, plus seeds, plus setup",
		Long: `Take services back to the baseline: empty, plus seeds, plus setup.

Their data is replaced, and open connections are closed. Addresses, credentials
and snapshots stay. Without names, it resets all of the project's services.`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), s, args) },
	}
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	o.format.AddFlag(cmd)
	return cmd
}

func (o resetOptions) run(ctx context.Context, s *session.Session, wanted []string) error {
	if !o.yes && session.IsTerminal(s.In) {
		names, err := withProject(ctx, s, func(c *data.Client) ([]string, error) { return c.Names(ctx, wanted) })
		if err != nil {
			return err
		}
		if agreed, err := s.Confirm(ctx, "Replace all the data of "+strings.Join(names, ", ")+"?"); err != nil {
			return err
		} else if !agreed {
			return errors.New("nothing was reset")
		}
	}
	names, err := withProject(ctx, s, func(c *data.Client) ([]string, error) { return c.Reset(ctx, wanted) })
	if err != nil {
		return err
	}
	return result{Services: names}.print(s, o.format, "Reset")
}
