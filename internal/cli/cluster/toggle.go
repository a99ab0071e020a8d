package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/failure"
)

func newEnable(s *session.Session) *cobra.Command {
	cmd := newToggle(s, func(opts *cluster.Options, names []string) { opts.Enable = names })
	cmd.Use, cmd.Short = "enable COMPONENT...", "Add components, and what they need, to the running cluster"
	return cmd
}

func newDisable(s *session.Session) *cobra.Command {
	var force bool
	cmd := newToggle(s, func(opts *cluster.Options, names []string) { opts.Disable, opts.Force = names, force })
	cmd.Use, cmd.Short = "disable COMPONENT...", "Remove components, and what depends on them, from the running cluster"
	addForce(cmd, &force)
	return cmd
}

// newToggle returns a start that asks for one thing, and does not read the project file's wishes.
func newToggle(s *session.Session, ask func(*cluster.Options, []string)) *cobra.Command {
	var d display
	var timeout time.Duration
	cmd := &cobra.Command{
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeComponents,
		RunE: func(cmd *cobra.Command, names []string) error {
			opts := picked(s)
			opts.KeepContext, opts.Timeout = true, timeout
			ask(&opts, names)
			if _, err := component.ParseToggles(opts.Enable, opts.Disable); err != nil {
				return err
			}
			if err := requireInstalled(cmd.Context(), s); err != nil {
				return err
			}
			return d.start(cmd.Context(), s, opts)
		},
	}
	d.addFlags(cmd)
	addOwnTimeout(cmd, &timeout)
	return cmd
}

func requireInstalled(ctx context.Context, s *session.Session) error {
	if s.Context == "" {
		return withNodes(ctx, s, func(*node.Cluster) error { return nil })
	}
	status, err := cluster.Status(ctx, picked(s))
	if err == nil && len(status.Components) == 0 {
		err = failure.Hint(fmt.Errorf("cluster %s: %s", status.Name, status.Message), "install the components with: tsbup start%s --registry HOST/REPO", selector(s))
	}
	return err
}
