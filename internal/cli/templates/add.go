package templates

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/library"
)

func newAdd(s *session.Session) *cobra.Command {
	var images []string
	var format output.Format
	cmd := &cobra.Command{
		Use:   "add FILE|DIR|URL...",
		Short: "Offer templates as classes, and add image streams",
		Long: `Store templates and image streams in the cluster, and wait until the catalog lists the classes.
A template replaces one of the same name; instances of the old one keep working.
-n picks another of the broker's template namespaces than the first.`,
		Example: `  tsbup template add postgresql-persistent.json
  tsbup template add app.yaml --map-image app:latest=app:dev`,
		Args: cobra.MinimumNArgs(1),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		imageMap, err := template.ParseImageMap(images)
		if err != nil {
			return err
		}
		bundle, loadErr := library.Load(cmd.Context(), args, s.In)
		if len(bundle.Templates)+len(bundle.Streams) == 0 {
			return loadErr
		}
		warnSkipped(s, bundle)
		return errors.Join(loadErr, inCluster(s, cmd, func(c client.Client, namespace string) error {
			added, err := library.Add(cmd.Context(), c, bundle, library.AddOptions{Namespace: namespace, ImageMap: imageMap})
			if added == nil {
				return err
			}
			return errors.Join(err, format.Print(s.Out, added, func(w io.Writer) error { return printAdded(w, bundle, added) }))
		}))
	}
	addImageFlag(cmd, &images)
	format.AddFlag(cmd)
	return cmd
}

func printAdded(w io.Writer, bundle *template.Bundle, added []library.Added) error {
	if len(bundle.Streams) > 0 {
		fmt.Fprintln(w, "image streams added:", strings.Join(slices.Sorted(maps.Keys(bundle.Streams)), ", "))
	}
	for _, each := range added {
		outcome := "added"
		if !each.Changed {
			outcome = "is unchanged"
		}
		if !each.Runnable {
			outcome += ", but cannot run"
		}
		fmt.Fprintln(w, "template", each.Name, outcome)
		printDetails(w, each.Verdict)
	}
	return nil
}
