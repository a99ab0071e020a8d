package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
)

func newStop(s *session.Session) *cobra.Command {
	var d display
	cmd := &cobra.Command{
		Use:     "stop",
		Aliases: []string{"down"},
		Short:   "Stop the cluster and keep its data",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return d.end(cmd.Context(), s, 0, cluster.Stop, outcome{s.Name(), cluster.Stopped},
				fmt.Sprintf("Cluster %s is stopped. Resume it with: tsbup start%s", s.Name(), selector(s)))
		},
	}
	d.addFlags(cmd)
	return cmd
}

// outcome is the result of stop and delete.
type outcome struct {
	Name  string        `json:"name"`
	State cluster.State `json:"state"`
}

func (d *display) end(ctx context.Context, s *session.Session, timeout time.Duration, do func(context.Context, cluster.Options) error, result outcome, text string) error {
	opts := picked(s)
	opts.Timeout = timeout
	if _, err := d.watch(ctx, s, opts, func(ctx context.Context, opts cluster.Options) (*cluster.Cluster, error) { return nil, do(ctx, opts) }); err != nil {
		return err
	}
	return d.format.Printf(s.Out, result, "%s\n", text)
}
