package cluster

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/project"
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
	return cmp.Or(
		printSection(w, []string{"COMPONENT", "STATUS", "VERSION", "MESSAGE"}, status.Components, func(c cluster.Component) []string {
			return []string{c.Name, c.Health(), c.Version, c.Message}
		}),
		printSection(w, []string{"SERVICE", "STATUS", "CLASS", "MESSAGE"}, status.Services, func(s project.Service) []string {
			return []string{s.Name, readiness(s.Ready), s.Class, s.Message}
		}),
		printSection(w, []string{"WORKLOAD", "STATUS", "KIND", "NAMESPACE", "MESSAGE"}, status.Workloads, func(w project.Workload) []string {
			return []string{w.Name, readiness(w.Ready), w.Kind, w.Namespace, w.Message}
		}),
		printAccess(w, status),
	)
}

// printAccess prints how this machine reaches what is in the cluster.
func printAccess(w io.Writer, status *cluster.Cluster) error {
	return cmp.Or(
		printSection(w, []string{"SERVICE", "NAMESPACE", "PORT", "ADDRESS"}, status.Ports, portRow),
		printSection(w, []string{"NAME", "NAMESPACE", "URL"}, status.Addresses, func(a cluster.Address) []string {
			return []string{a.Name, cmp.Or(a.Namespace, a.Component), a.URL}
		}),
	)
}

func portRow(p cluster.Port) []string {
	address := p.Address
	if p.Message != "" {
		address += " is closed: " + p.Message
	}
	return []string{cmp.Or(p.Instance, p.Service), p.Namespace, fmt.Sprint(p.ServicePort, "/", p.Protocol), address}
}

// printSection prints a table after an empty line, if there are any items.
func printSection[T any](w io.Writer, header []string, items []T, row func(T) []string) error {
	if len(items) == 0 {
		return nil
	}
	fmt.Fprintln(w)
	return output.Table(w, append([][]string{header}, output.Rows(items, row)...))
}

func readiness(ready bool) string {
	if ready {
		return "Ready"
	}
	return "NotReady"
}
