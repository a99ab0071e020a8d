package templates

import (
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/template/library"
)

func newRemove(s *session.Session) *cobra.Command {
	var streams bool
	cmd := &cobra.Command{
		Use:     "remove NAME...",
		Aliases: []string{"rm"},
		Short:   "Take templates out of the catalog; their instances keep working",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			what, remove := "template", library.Remove
			if streams {
				what, remove = "image stream", library.RemoveStreams
			}
			return inCluster(s, cmd, func(c client.Client, namespace string) error {
				if err := remove(cmd.Context(), c, namespace, names...); err != nil {
					return err
				}
				for _, name := range names {
					fmt.Fprintln(s.Out, what, name, "removed")
				}
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&streams, "streams", false, "remove image streams of these names instead")
	return cmd
}
