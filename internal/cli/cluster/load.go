package cluster

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/failure"
)

// imageList is the result of load and pull.
type imageList struct {
	Images []string `json:"images"`
}

func newLoad(s *session.Session) *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{
		Use:   "load IMAGE|ARCHIVE...",
		Short: "Put images from the engine, or from archives, in the cluster's nodes",
		Long: `Put images in the cluster's nodes. An image is taken from the engine, which
pulls it if it is absent. An archive is a file as "docker save" writes it.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			images, archives, err := sortSources(args)
			if err != nil {
				return err
			}
			err = withNodes(cmd.Context(), s, func(nodes *node.Cluster) error {
				for _, path := range archives {
					if err := nodes.Load(cmd.Context(), func() (io.ReadCloser, error) { return os.Open(path) }); err != nil {
						return failure.Hint(fmt.Errorf("load %s: %w", path, err), "make an archive with: docker save -o FILE IMAGE")
					}
				}
				_, err := nodes.EnsureImages(cmd.Context(), images...)
				return err
			})
			if err != nil {
				return err
			}
			return format.Printf(s.Out, imageList{args}, "Cluster %s has %s.\n", s.Name(), strings.Join(args, ", "))
		},
	}
	format.AddFlag(cmd)
	return cmd
}

// sortSources takes a misspelt path as a missing file, and not as an image to pull.
func sortSources(args []string) (images, archives []string, err error) {
	for _, arg := range args {
		info, err := os.Stat(arg)
		switch {
		case err == nil && !info.IsDir():
			archives = append(archives, arg)
		case err != nil && regexp.MustCompile(`^[./]|\.(tar|tgz|tar\.gz)$`).MatchString(arg):
			return nil, nil, failure.Usagef("read an archive: %w", err)
		default:
			if _, err := engine.ParseReference(arg); err != nil {
				return nil, nil, err
			}
			images = append(images, arg)
		}
	}
	return images, archives, nil
}
