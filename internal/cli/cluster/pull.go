package cluster

import (
	"fmt"
	"io"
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
			return format.Print(s.Out, imageList{images}, func(w io.Writer) error {
				_, err := fmt.Fprintln(w, strings.Join(images, "\n"))
				return err
			})
		},
	}
	flags.expose(cmd, "image", "the nodes' `image` (default kindest/node)")
	flags.expose(cmd, "skip", "leave out the images of a `part` of the project: manifests")
	format.AddFlag(cmd)
	return cmd
}
