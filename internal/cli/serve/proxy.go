package serve

import (
	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/connect/proxy"
)

// newProxy returns the one server that runs beside the cluster and not in it.
func newProxy(s *session.Session) *cobra.Command {
	return &cobra.Command{
		Use:   "proxy NODE PORT/PROTOCOL...",
		Short: "Pass ports on to the same ports of a node",
		Args:  cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return proxy.Run(cmd.Context(), s.Out, args[0], args[1:])
		},
	}
}
