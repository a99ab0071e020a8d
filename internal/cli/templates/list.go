package templates

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/template/library"
)

func newList(s *session.Session) *cobra.Command {
	var streams bool
	var format output.Format
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the cluster's templates, and whether they can run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list := listTemplates
			if streams {
				list = listStreams
			}
			return inCluster(s, cmd, func(c client.Client, namespace string) error {
				result, rows, err := list(cmd.Context(), c, namespace)
				if err != nil {
					return err
				}
				return format.Print(s.Out, result, func(w io.Writer) error { return output.Table(w, rows) })
			})
		},
	}
	cmd.Flags().BoolVar(&streams, "streams", false, "list the added image streams instead")
	format.AddFlag(cmd)
	return cmd
}

func listTemplates(ctx context.Context, c client.Client, namespace string) (result any, rows [][]string, err error) {
	entries, err := library.List(ctx, c, namespace)
	rows = [][]string{{"NAME", "NAMESPACE", "STATUS"}}
	for _, entry := range entries {
		text := status(entry.Verdict)
		if !entry.Runnable {
			text += ": " + entry.Problems[0].String()
		}
		rows = append(rows, []string{entry.Name, entry.Namespace, text})
	}
	return entries, rows, err
}

func listStreams(ctx context.Context, c client.Client, namespace string) (result any, rows [][]string, err error) {
	_, picked, err := library.Namespaces(ctx, c, namespace)
	if err != nil {
		return nil, nil, err
	}
	streams, err := library.Streams(ctx, c, picked...)
	rows = [][]string{{"NAME", "TAGS"}}
	for _, name := range slices.Sorted(maps.Keys(streams)) {
		rows = append(rows, []string{name, strings.Join(streams[name].Tags(), ", ")})
	}
	return streams, rows, err
}
