package data

import (
	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/data"
)

func newDump(s *session.Session) *cobra.Command {
	return &cobra.Command{
		Use:     "dump NAME",
		Short:   "Print a service's data, in a form that a seed may have",
		Example: "  tsbup dump db | gzip > db/seed.sql.gz",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			target, err := with(s, func(c *data.Client) (data.Target, error) { return c.ForDump(cmd.Context(), args[0]) })
			if err != nil {
				return err
			}
			return target.Dump(cmd.Context(), s.Out)
		},
	}
}
