package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/project"
	"github.com/tsbup/tsbup/internal/template"
)

func newPull(s *session.Session) *cobra.Command {
	var format output.Format
	var nodeImage string
	cmd := &cobra.Command{
		Use:   "pull",
		Short: "Fetch the node, starter and project images, to work without a network",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			images, err := neededImages(s, nodeImage)
			if err != nil {
				return err
			}
			if err := pull(cmd.Context(), s, images); err != nil {
				return err
			}
			return format.Print(s.Out, imageList{images}, func(w io.Writer) error {
				_, err := fmt.Fprintln(w, strings.Join(images, "\n"))
				return err
			})
		},
	}
	cmd.Flags().StringVar(&nodeImage, "image", "", "the nodes' `image` (default kindest/node)")
	format.AddFlag(cmd)
	return cmd
}

func neededImages(s *session.Session, nodeImage string) ([]string, error) {
	env := s.Project()
	spec, err := node.Settings{Image: cmp.Or(nodeImage, os.Getenv("TSBUP_IMAGE"), env.NodeImage), KindConfig: env.KindConfig}.Parse()
	if err != nil {
		return nil, err
	}
	images, err := project.Images(env)
	if err != nil {
		return nil, err
	}
	for _, n := range spec.Config(s.Name()).Nodes {
		images = append(images, n.Image)
	}
	starters, err := template.Starters()
	for _, starter := range starters {
		images = append(images, template.Check(starter, template.Options{}).Images...)
	}
	return slices.Compact(slices.Sorted(slices.Values(images))), err
}

// pull gets all that it can, so that one wrong name does not waste the time on a good network.
func pull(ctx context.Context, s *session.Session, images []string) error {
	e, err := engine.Connect(ctx)
	if err != nil {
		return err
	}
	defer e.Close()
	errs := make([]error, len(images))
	var group sync.WaitGroup
	for i, image := range images {
		if found, err := e.Image(ctx, image); found == nil && err == nil {
			fmt.Fprintln(s.Err, "pulling", output.Line(image))
		}
		group.Go(func() { _, errs[i] = e.Ensure(ctx, image) })
	}
	group.Wait()
	return errors.Join(errs...)
}
