package cluster

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
)

func newPull(s *session.Session) *cobra.Command {
	var format output.Format
	flags := newStartFlags()
	cmd := &cobra.Command{
		Use:   "pull",
		Short: "Fetch the node, component, starter and project images, to work without a network",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := flags.Options(s)
			if err != nil {
				return err
			}
			images, err := cluster.Pull(cmd.Context(), opts, func(image string) { fmt.Fprintln(s.Err, "pulling", output.Line(image)) })
			if err != nil {
				return err
			}
			return format.Printf(s.Out, imageList{images}, "%s\n", strings.Join(images, "\n"))
		},
	}
	flags.expose(cmd, "image", "the nodes' `image` (default kindest/node)")
	flags.expose(cmd, "skip", "leave out the images of a `part` of the project: manifests")
	format.AddFlag(cmd)
	return cmd
}
