package cluster

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/cluster/doctor"
	"github.com/tsbup/tsbup/internal/failure"
)

func newDoctor(s *session.Session) *cobra.Command {
	var format output.Format
	flags := newStartFlags()
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine and the cluster, and say how to fix what is wrong",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := flags.Options(s)
			if err != nil {
				return err
			}
			findings, err := cluster.Doctor(cmd.Context(), opts, func(status *cluster.Cluster) string { return remedy(s, status) })
			if err != nil {
				return err
			}
			if err := format.Print(s.Out, findings, func(w io.Writer) error { return printFindings(w, findings) }); err != nil {
				return err
			}
			if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Result == doctor.Failed }) {
				return failure.Exit(failure.StatusFailed)
			}
			return nil
		},
	}
	flags.expose(cmd, "publish", "check that start could publish `[ADDRESS:]HOST:NODE[/PROTOCOL]`")
	format.AddFlag(cmd)
	return cmd
}

func printFindings(w io.Writer, findings []doctor.Finding) error {
	marks := map[doctor.Result]string{doctor.OK: "✓", doctor.Warning: "!", doctor.Failed: "✗"}
	for _, found := range findings {
		if _, err := fmt.Fprintf(w, "%s %s: %s\n", marks[found.Result], found.Check, output.Line(found.Detail)); err != nil {
			return err
		}
		if found.Fix != "" {
			fmt.Fprintln(w, "    fix:", found.Fix)
		}
	}
	return nil
}
