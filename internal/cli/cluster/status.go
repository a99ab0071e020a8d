package cluster

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/failure"
)

func newStatus(s *session.Session) *cobra.Command {
	var format output.Format
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the health of the cluster and its components; exit 1 unless all are ready",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := cluster.Status(cmd.Context(), picked(s))
			if err != nil {
				return err
			}
			if err := format.Print(s.Out, status, func(w io.Writer) error { return printStatus(w, status) }); err != nil || status.Ready {
				return err
			}
			fmt.Fprintln(s.Err, "hint:", remedy(s, status))
			return failure.Exit(failure.StatusFailed)
		},
	}
	format.AddFlag(cmd)
	return cmd
}

func remedy(s *session.Session, status *cluster.Cluster) string {
	verb := map[cluster.State]string{cluster.Absent: "create", cluster.Stopped: "resume", cluster.Running: "repair"}[status.State]
	return verb + " it with: tsbup start" + selector(s)
}

func printStatus(w io.Writer, status *cluster.Cluster) error {
	if status.State != cluster.Running {
		_, err := fmt.Fprintf(w, "Cluster %s is %s.\n", status.Name, status.State)
		return err
	}
	fmt.Fprintf(w, "Cluster %s is running", status.Name)
	if status.KubernetesVersion != "" {
		fmt.Fprintf(w, ": Kubernetes %s, context %s, nodes %s", status.KubernetesVersion, status.Context, strings.Join(status.Nodes, ", "))
	}
	fmt.Fprintln(w, ".")
	if status.Message != "" {
		fmt.Fprintf(w, "It is not ready: %s\n", status.Message)
	}
	if len(status.Components) == 0 {
		return nil
	}
	rows := [][]string{{"COMPONENT", "STATUS", "VERSION", "MESSAGE"}}
	for _, c := range status.Components {
		rows = append(rows, []string{c.Name, c.Health(), c.Version, c.Message})
	}
	fmt.Fprintln(w)
	return errors.Join(output.Table(w, rows), printPorts(w, status.Ports))
}
