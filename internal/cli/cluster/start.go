package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/kube"
)

// display is how a command that changes a cluster shows its work and its result.
type display struct {
	format  output.Format
	style   Style
	timings bool
}

func (d *display) addFlags(cmd *cobra.Command) {
	d.format.AddFlag(cmd)
	d.style.AddFlag(cmd)
}

// watch runs do with its events on show.
func (d *display) watch(ctx context.Context, s *session.Session, opts cluster.Options, do func(context.Context, cluster.Options) (*cluster.Cluster, error)) (*cluster.Cluster, error) {
	progress := NewProgress(s, d.style)
	opts.OnEvent = progress.Report
	status, err := do(ctx, opts)
	progress.Close()
	if d.timings {
		err = errors.Join(err, progress.printTimings())
	}
	return status, err
}

func newStart(s *session.Session) *cobra.Command {
	var d display
	var dryRun, diff bool
	cmd := &cobra.Command{
		Use:     "start",
		Aliases: []string{"up"},
		Short:   "Create the cluster, or bring it in line with the settings",
		Long: `Create the cluster, or bring the one that is there in line with the settings:
resume it, repair it, upgrade it, and provision the project's services.

A flag wins over its variable (--kind-config is TSBUP_KIND_CONFIG), which wins
over tsbup.yaml, which wins over what the cluster has.`,
		Example: `  tsbup start
  tsbup start --with postgresql --with redis
  tsbup start --diff
  tsbup start --context staging --registry ghcr.io/me/tsbup`,
		Args: cobra.NoArgs,
	}
	flags := AddStartFlags(cmd)
	flags.addLasting(cmd)
	d.addFlags(cmd)
	cmd.Flags().BoolVar(&d.timings, "timings", false, "show when each step ran")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the kind configuration and the manifests, and change nothing")
	cmd.Flags().BoolVar(&diff, "diff", false, "print what start would change in the cluster, and change nothing")
	cmd.MarkFlagsMutuallyExclusive("diff", "dry-run")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opts, err := flags.Options(s)
		switch {
		case err != nil:
			return err
		case dryRun:
			return printManifests(s, opts, d.format)
		case diff:
			return d.diff(cmd.Context(), s, opts)
		}
		return d.start(cmd.Context(), s, opts)
	}
	return cmd
}

func (d *display) start(ctx context.Context, s *session.Session, opts cluster.Options) error {
	began := time.Now()
	status, err := d.watch(ctx, s, opts, cluster.Start)
	if err != nil {
		return err
	}
	return d.format.Print(s.Out, status, func(w io.Writer) error {
		enabled := enabledComponents(status)
		fmt.Fprintf(w, "Cluster %s is ready after %.1fs: Kubernetes %s, context %s.\n", status.Name, time.Since(began).Seconds(), status.KubernetesVersion, status.Context)
		fmt.Fprintf(w, "Components: %s.\n", cmp.Or(strings.Join(enabled, ", "), "none"))
		if len(status.Changes) > 0 {
			fmt.Fprintln(w, "\nChanges:")
			printChanges(w, status)
		}
		if err := printAccess(w, status); err != nil {
			return err
		}
		fmt.Fprintln(w, "\nTry:")
		for _, command := range nextCommands(enabled, len(opts.With)+len(opts.ComposeFiles)+len(s.Project().Compose.Files)+len(s.Project().AllServices()) > 0) {
			command, arguments, _ := strings.Cut(command, " --")
			fmt.Fprintln(w, strings.TrimSuffix("  tsbup "+command+selector(s)+" --"+arguments, " --"))
		}
		return nil
	})
}

func (d *display) diff(ctx context.Context, s *session.Session, opts cluster.Options) error {
	found, err := d.watch(ctx, s, opts, cluster.Diff)
	if err != nil {
		return err
	}
	return d.format.Print(s.Out, found, func(w io.Writer) error {
		if len(found.Changes) == 0 {
			fmt.Fprintln(w, "Nothing would change.")
			return nil
		}
		fmt.Fprintln(w, "Changes that start would make:")
		printChanges(w, found)
		return nil
	})
}

func printChanges(w io.Writer, status *cluster.Cluster) {
	for _, change := range status.Changes {
		fmt.Fprintln(w, "  "+output.Line(change.String()))
	}
}

func enabledComponents(status *cluster.Cluster) []string {
	var names []string
	for _, c := range status.Components {
		if c.Enabled {
			names = append(names, c.Name)
		}
	}
	return names
}

func nextCommands(enabled []string, hasServices bool) []string {
	switch {
	case hasServices:
		return []string{"get instances", "exec -- env"}
	case slices.Contains(enabled, component.Starters):
		return []string{"catalog", "provision db --class postgresql --bind"}
	case slices.Contains(enabled, component.Broker):
		return []string{"template add FILE", "catalog"}
	case slices.Contains(enabled, component.Catalog):
		return []string{"broker register NAME --url URL", "catalog"}
	}
	return []string{"status", "enable " + component.Starters}
}

func printManifests(s *session.Session, opts cluster.Options, format output.Format) error {
	manifests, err := cluster.Manifests(opts)
	if err != nil {
		return err
	}
	if format != output.JSON {
		_, err = s.Out.Write(manifests)
		return err
	}
	objects, err := kube.Decode(string(manifests))
	if err != nil {
		return err
	}
	return format.Print(s.Out, objects, nil)
}
