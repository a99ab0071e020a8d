package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/cluster/doctor"
	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/cluster/kubeconfig"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/failure"
)

func newDoctor(s *session.Session) *cobra.Command {
	var format output.Format
	var publish []string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine and the cluster, and say how to fix what is wrong",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			env := s.Project()
			if len(publish) == 0 {
				publish = env.Publish
			}
			spec, err := node.Settings{Workers: env.Workers, Publish: publish, Mounts: env.Mounts, KindConfig: env.KindConfig}.Parse()
			if err := errors.Join(err, node.CheckName(s.Name())); err != nil {
				return err
			}
			findings := examine(cmd.Context(), s, spec)
			if err := cmd.Context().Err(); err != nil {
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
	cmd.Flags().StringSliceVar(&publish, "publish", nil, "check that start could publish `[ADDRESS:]HOST:NODE[/PROTOCOL]`")
	format.AddFlag(cmd)
	return cmd
}

func examine(ctx context.Context, s *session.Session, spec *node.Spec) []doctor.Finding {
	files := kubeconfig.Find(s.Kubeconfig)
	findings := []doctor.Finding{doctor.FromError("kubeconfig", files.Check(), files.Primary()), doctor.Proxy()}
	if s.Context != "" {
		return append(findings, examineCluster(ctx, s)...)
	}

	e, err := engine.Connect(ctx)
	if err != nil {
		return append(findings, doctor.FromError("engine", err, ""))
	}
	defer e.Close()
	info, err := e.Info(ctx)
	findings = append(findings, doctor.FromError("engine", err, e.Command+" at "+e.String()))
	if err != nil {
		return findings
	}
	findings = append(findings, doctor.Engine(info)...)

	nodes, err := node.Find(ctx, e, s.Name())
	if err != nil {
		return append(findings, doctor.FromError("cluster", err, ""))
	}
	findings = append(findings, doctor.Machine(ctx, nodes, info, max(len(nodes.Nodes()), len(spec.Config(s.Name()).Nodes)))...)
	if nodes.Exists() {
		findings = append(findings, doctor.FromError("ports", nodes.CheckPorts(), "none is in the way"))
	} else {
		findings = append(findings, doctor.FromError("ports", spec.Preflight(e.Endpoint), "none is in the way"))
	}
	return append(findings, examineCluster(ctx, s)...)
}

func examineCluster(ctx context.Context, s *session.Session) []doctor.Finding {
	status, err := cluster.Status(ctx, picked(s))
	if err != nil {
		return []doctor.Finding{doctor.FromError("cluster", err, "")}
	}
	finding := func(check, trouble, otherwise string) doctor.Finding {
		if trouble == "" {
			return doctor.FromError(check, nil, otherwise)
		}
		return doctor.Finding{Check: check, Result: doctor.Failed, Detail: trouble, Fix: remedy(s, status)}
	}
	findings := []doctor.Finding{finding("cluster", status.Message, status.Name+" is "+string(status.State))}
	for _, c := range status.Components {
		findings = append(findings, finding(c.Name, c.Message, health(c)))
	}
	return findings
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
