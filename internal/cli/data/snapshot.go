package data

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/data"
)

func newSnapshot(s *session.Session) *cobra.Command {
	var force bool
	save := snapshotCommand(s, "save NAME [SERVICE...]", "Copy the data of all services, or some", "Saved snapshot",
		func(ctx context.Context, c *data.Client, name string, services []string) ([]string, error) {
			saved, err := c.Save(ctx, name, services, force)
			return saved.Services, err
		})
	save.Flags().BoolVar(&force, "force", false, "replace a snapshot of that name")

	restore := snapshotCommand(s, "restore NAME [SERVICE...]", "Replace the services' data with a snapshot's", "Restored snapshot",
		func(ctx context.Context, c *data.Client, name string, services []string) ([]string, error) {
			return c.Restore(ctx, name, services)
		})

	remove := snapshotCommand(s, "delete NAME", "Delete a snapshot", "Deleted snapshot",
		func(ctx context.Context, c *data.Client, name string, _ []string) ([]string, error) {
			return c.Delete(ctx, name)
		})
	remove.Args = cobra.ExactArgs(1)

	return session.Group("snapshot", "Save and restore named copies of the services' data", save, restore, newSnapshotList(s), remove)
}

func snapshotCommand(s *session.Session, use, short, did string, act func(ctx context.Context, c *data.Client, name string, services []string) ([]string, error)) *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			services, err := withProject(cmd.Context(), s, func(c *data.Client) ([]string, error) { return act(cmd.Context(), c, args[0], args[1:]) })
			if err != nil {
				return err
			}
			return result{args[0], services}.print(s, format, did)
		},
	}
	format.AddFlag(cmd)
	return cmd
}

func newSnapshotList(s *session.Session) *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{
		Use: "list", Short: "List the snapshots", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			snapshots, err := with(s, func(c *data.Client) ([]data.Snapshot, error) { return c.Snapshots(cmd.Context()) })
			if err != nil {
				return err
			}
			return format.Print(s.Out, snapshots, func(w io.Writer) error {
				rows := [][]string{{"NAME", "SERVICES", "AGE"}}
				for _, snapshot := range snapshots {
					rows = append(rows, []string{snapshot.Name, strings.Join(snapshot.Services, ","), duration.HumanDuration(time.Since(snapshot.Created.Time))})
				}
				return output.Table(w, rows)
			})
		},
	}
	format.AddFlag(cmd)
	return cmd
}
