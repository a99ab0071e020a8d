package cluster

import (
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
		Short: "Show the health of the cluster, its components and the project; exit 1 unless all are ready",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts := picked(s)
			opts.File, opts.Namespace = s.Project().Path, s.Namespace()
			status, err := cluster.StatusWithProject(cmd.Context(), opts)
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
	services := [][]string{{"SERVICE", "STATUS", "CLASS", "MESSAGE"}}
	for _, s := range status.Services {
		services = append(services, []string{s.Name, readiness(s.Ready), s.Class, s.Message})
	}
	workloads := [][]string{{"WORKLOAD", "STATUS", "KIND", "NAMESPACE", "MESSAGE"}}
	for _, w := range status.Workloads {
		workloads = append(workloads, []string{w.Name, readiness(w.Ready), w.Kind, w.Namespace, w.Message})
	}
	for _, table := range [][][]string{rows, services, workloads} {
		if len(table) == 1 {
			continue
		}
		fmt.Fprintln(w)
		if err := output.Table(w, table); err != nil {
			return err
		}
	}
	return printAccess(w, status)
}

func readiness(ready bool) string {
	if ready {
		return "Ready"
	}
	return "NotReady"
}
