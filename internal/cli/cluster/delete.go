package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/failure"
)

func newDelete(s *session.Session) *cobra.Command {
	var d display
	var yes bool
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "delete",
		Short: "Delete the cluster, its data and its context",
		Long: `Delete the cluster, its data and its context. With --context, leave the cluster,
deprovision every instance in it, and remove the components.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return failure.Hint(errors.New("delete removes the whole cluster, and takes no argument"),
				"for an instance: tsbup deprovision %[1]s; for a cluster: tsbup delete --name %[1]s", args[len(args)-1])
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !yes && session.IsTerminal(s.In) {
				if err := confirmDelete(cmd.Context(), s); err != nil {
					return err
				}
			}
			if s.Context != "" {
				return d.end(cmd.Context(), s, timeout, cluster.Delete, outcome{s.Context, cluster.Running}, "The cluster at context "+s.Context+" has none of tsbup's components.")
			}
			return d.end(cmd.Context(), s, timeout, cluster.Delete, outcome{s.Name(), cluster.Absent}, "Cluster "+s.Name()+" is gone.")
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask, even if there are instances")
	addOwnTimeout(cmd, &timeout)
	d.addFlags(cmd)
	return cmd
}

func confirmDelete(ctx context.Context, s *session.Session) error {
	status, err := cluster.Status(ctx, picked(s))
	if err != nil {
		return err
	}
	risk := dataAtRisk(ctx, status)
	if risk == "" {
		return nil
	}
	agreed, err := s.Confirm(ctx, fmt.Sprintf("Cluster %s %s. Delete?", status.Name, output.Line(risk)))
	if err == nil && !agreed {
		return errors.New("nothing was deleted")
	}
	return err
}

// dataAtRisk says what deleting a cluster would lose, or "" if it is known to lose no instance.
func dataAtRisk(ctx context.Context, status *cluster.Cluster) string {
	const unknown = "may have instances, whose data would be lost"
	switch {
	case status.State == cluster.Absent:
		return ""
	case status.Config == nil:
		return unknown
	case len(enabledComponents(status)) == 0:
		return ""
	}
	catalog, err := services.New(status.Config, "")
	if err != nil {
		return unknown
	}
	instances, err := catalog.Instances(ctx)
	if err != nil {
		return unknown
	}
	var names []string
	for _, instance := range instances {
		names = append(names, instance.Namespace+"/"+instance.Name)
	}
	if len(names) == 0 {
		return ""
	}
	return "has instances, whose data would be lost: " + strings.Join(names, ", ")
}
